// To draw beyond the viewport, Chromium shrinks the window to one pixel for a moment. The page is not told,
// or a screenshot would close its menus and have it rebuild itself for a phone.

import { apply, construct, global, listen, NativeProxy, wrap } from "./natives.js";

const isShrunk = () => innerWidth === 1 && innerHeight === 1;

/** Lets through only the events after which the window has another size than the page was last told. */
function filterResizes() {
  const measure = () => `${innerWidth} ${innerHeight} ${devicePixelRatio}`;
  let told = measure();
  listen(window, "resize", (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    if (isShrunk() || told === measure()) event.stopImmediatePropagation();
    else told = measure();
  });
}

/** Hides a change that the shrinking makes, and the next, which undoes it. @param {MediaQueryList} query */
function filterChanges(query) {
  let isHidden = false;
  listen(query, "change", (/** @type {Event} */ event) => {
    if (isHidden || isShrunk()) event.stopImmediatePropagation();
    isHidden = isShrunk();
  });
  return query;
}

export function hideCaptureResizes() {
  filterResizes();
  wrap(window, "matchMedia", (native, self, args) => filterChanges(apply(native, self, args)));
  global.ResizeObserver = new NativeProxy(ResizeObserver, {
    construct(native, [callback], kind) {
      /** @type {ProxyHandler<Function>} */
      const unlessShrunk = { apply: (...call) => isShrunk() || apply(...call) };
      return construct(
        native,
        [callback instanceof Function ? new NativeProxy(callback, unlessShrunk) : callback],
        kind,
      );
    },
  });
}
