// Runs before the page's own scripts. It reports whether the page may still be changing.
(() => {
  const LONGEST_AWAITED_MS = 2500;
  const WAITING = /^\W*(loading|please wait)\b.{0,20}$/im;
  const [set, clear] = [setTimeout, clearTimeout];
  const timers = new Set();
  let generation = 0;

  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    // A timer set by a timer set by a timer is a clock, which never ends.
    const own = generation + 1;
    const id = set(() => {
      timers.delete(id);
      generation = own;
      try {
        callback.apply(window, rest);
      } finally {
        generation = 0;
      }
    }, delay);
    if (own <= 2 && !(delay > LONGEST_AWAITED_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };

  window.__plainpage = () => {
    const text = document.body?.innerText ?? "";
    const count = document.getElementsByTagName("*").length;
    const shown = text.trim() || [...document.querySelectorAll("body *")].some((e) => e.shadowRoot || e.localName === "iframe");
    return {
      // Digits are left out, so that a ticking clock is no change.
      text: `${document.readyState} ${count} ${text.replace(/\d/g, "").length}`,
      timers: timers.size > 0,
      empty: document.readyState === "loading" || !shown || WAITING.test(text.slice(0, 2000)),
    };
  };
})();
