import { css } from '@emotion/css';
import { type ReactElement, useSyncExternalStore } from 'react';

import { formatDuration, formatTime } from '../format/times';

const TICK_MS = 1000;
const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;
let ticks = 0;

function tick(): void {
  ticks += 1;
  listeners.forEach((listener) => listener());
}

function currentSecond(): number {
  return Math.floor(Date.now() / TICK_MS) * TICK_MS;
}

/** One timer for the page, so that all ages move together. */
function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(tick, TICK_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) {
      clearInterval(timer);
      timer = undefined;
    }
  };
}

/** The time in ms, to the second. */
export function useNow(): number {
  // The clock is no snapshot: React reads that twice, and a second may end between the two.
  useSyncExternalStore(subscribe, () => ticks);
  return currentSecond();
}

const unbroken = css({ whiteSpace: 'nowrap' });

/** In the user's Grafana time zone, unless `zone` is given. */
export function Timestamp({ time, zone }: { time: string; zone?: string }): ReactElement {
  return (
    <time className={unbroken} dateTime={time} title={time}>
      {formatTime(time, zone)}
    </time>
  );
}

/** The time since `since`, or a dash if there is none. */
export function Elapsed({ since }: { since: string | null }): ReactElement {
  const now = useNow();
  if (since === null) {
    return <>–</>;
  }
  return (
    <time className={unbroken} dateTime={since} title={formatTime(since)}>
      {formatDuration(now - Date.parse(since))}
    </time>
  );
}
