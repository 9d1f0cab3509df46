// The watcher runs in the page's own world, in every frame, before the page's first script. Nothing
// that keeps the agent safe depends on it: a page that defeats it is only waited for less well.

import { watchConsole } from "./console.js";
import { markElements } from "./marks.js";
import { defineProperty, global, listen, report } from "./natives.js";
import { hideCaptureResizes } from "./resizes.js";
import { watchSources } from "./sources.js";
import { watchInput, work } from "./work.js";

const WEB = /^(https?|about|blob|javascript):/;

/** Chromium drops some departures without a word, and would hand others to a program outside it. */
function watchDepartures() {
  /** @type {(event: Event, url: string) => void} */
  const refuse = (event, url) => {
    event.preventDefault();
    report({ kind: "refused", url: url.slice(0, 2000) });
  };
  listen(window, "click", (/** @type {Event} */ event) => {
    const link = /** @type {HTMLAnchorElement[]} */ (event.composedPath()).find((el) => el.localName === "a");
    if (event.defaultPrevented || typeof link?.href !== "string" || !link.href) return;
    if (link.hasAttribute("download")) report({ kind: "download" });
    else if (!WEB.test(link.href)) refuse(event, link.href);
  });
  if (!global.navigation) return;
  listen(global.navigation, "navigate", (/** @type {any} */ event) => {
    if (event.downloadRequest !== null) report({ kind: "download" });
    else if (window === top && !WEB.test(event.destination.url)) refuse(event, event.destination.url);
  });
}

export function entry() {
  if ("__arcWork" in window) return;
  defineProperty(global, "__arcWork", { value: work });
  watchInput();
  watchSources();
  markElements();
  watchConsole();
  watchDepartures();
  if (window === top) hideCaptureResizes();
}
