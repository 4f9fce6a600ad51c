// Runs in every frame before the page's own scripts.
(() => {
  // A short timer may be about to draw the page, so settle.js waits for those listed here.
  const timers = new Set();
  Object.defineProperty(window, Symbol.for("sayso.timers"), { value: timers });
  const later = setTimeout;
  window.setTimeout = new Proxy(setTimeout, {
    apply(set, _, values) {
      const timer = set(...values);
      if (!(values[1] > 1000)) {
        timers.add(timer);
        later(() => timers.delete(timer), values[1]);
      }
      return timer;
    },
  });
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(clear, _, [timer]) {
      timers.delete(timer);
      clear(timer);
    },
  });

  // A link such as mailto: would start another program.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!/^(https?|blob|data|about):/.test(event.destination.url)) event.preventDefault();
  });

  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
})();
