// What @grafana/ui expects of a browser and jsdom lacks.

class IdleObserver {
  observe() {}
  unobserve() {}
  disconnect() {}
}

Object.assign(window, {
  // Only then does Grafana's button use the Clipboard API.
  isSecureContext: true,
  ResizeObserver: IdleObserver,
  IntersectionObserver: IdleObserver,
  matchMedia: (media: string) =>
    Object.assign(new EventTarget(), { media, matches: false, addListener() {}, removeListener() {} }),
});

Object.assign(HTMLCanvasElement.prototype, {
  getContext: () => ({ measureText: (text: string) => ({ width: 8 * text.length }) }),
});

Object.assign(Element.prototype, { scrollIntoView() {} });
