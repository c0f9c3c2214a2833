import { AppEvents } from '@grafana/data';
import { getAppEvents } from '@grafana/runtime';

export function notifySuccess(title: string, text?: string): void {
  getAppEvents().publish({ type: AppEvents.alertSuccess.name, payload: [title, text] });
}

export function notifyWarning(title: string, text?: string): void {
  getAppEvents().publish({ type: AppEvents.alertWarning.name, payload: [title, text] });
}

export function notifyError(title: string, text?: string): void {
  getAppEvents().publish({ type: AppEvents.alertError.name, payload: [title, text] });
}
