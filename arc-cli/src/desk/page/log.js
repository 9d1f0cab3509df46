// A target's log, which follows the newest lines unless the operator is reading older ones.

import { h } from "./dom.js";
import { isCutOff, state } from "./state.js";

/** @param {string} name The target's. Its lines come with `fillLogs`. */
export const drawLog = (name) =>
  h("pre", {
    class: "log",
    tabindex: "0",
    role: "region",
    "aria-label": `Log of ${name}`,
    "data-target": name,
  });

/** @param {HTMLElement} within */
export function fillLogs(within) {
  for (const log of within.querySelectorAll("pre")) {
    if (log.dataset.target) fill(log, state.view.logs.get(log.dataset.target));
  }
}

/**
 * @param {HTMLElement} log
 * @param {string[] | undefined} lines
 */
function fill(log, lines) {
  const blank = lines ? "No output yet" : isCutOff() ? "Arc did not answer" : "";
  const text = lines?.join("\n") || blank;
  // Only the newest lines are loaded, so new text would move what is being read, and end a selection.
  const selection = getSelection();
  const selecting = selection && !selection.isCollapsed && log.contains(selection.anchorNode);
  const scrolledUp = log.scrollHeight - log.scrollTop - log.clientHeight > 2;
  const isBehind = log.textContent !== text;
  const paused = isBehind && Boolean(selecting || (scrolledUp && log.scrollTop !== followedTo.get(log)));
  log.classList.toggle("paused", paused);
  log.classList.toggle("quiet", !lines?.length);
  if (paused || !isBehind) return;
  log.textContent = text;
  log.scrollTop = log.scrollHeight;
  followedTo.set(log, log.scrollTop);
}

/** @type {WeakMap<Element, number>} A log that is still there has not been scrolled, though it may have been resized. */
const followedTo = new WeakMap();
