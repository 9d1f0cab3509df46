// Aims the pointer, and proves that a click arrived.

import { Clipped, coveredBy, reach } from "./aim.js";
import { boxOf, contains, documentOf, elementAt, focused, is, matches, shadowOf } from "./dom.js";
import { attached, Refusal, unchanged } from "./handles.js";
import { drawnOption } from "./widgets.js";

/**
 * @typedef {import("./aim.js").Point} Point
 * @typedef {import("./aim.js").Approach & { option: string | null, mayWheel: boolean }} AimRequest
 * @typedef {object} Guard
 * @property {HTMLElement} el
 * @property {string} box Where the element was when it was aimed at.
 * @property {AbortController} stop
 * @property {Refusal} [refusal] Why the press was swallowed.
 * @property {boolean} [slipped] The element moved from under the pointer while the button was down.
 */

const PRESS_EVENTS = "pointerdown mousedown contextmenu pointerup mouseup click auxclick dblclick".split(" ");

/** @type {Guard | undefined} */
let guard;
/** Where the element was at the last aim. */
let lastBox = "";

/** @param {Element} el */
function placeKey(el) {
  const { x, y, width, height } = boxOf(el);
  return [x, y, width, height].map(Math.round).join();
}

/**
 * Finds where the pointer must go. The host asks again once it is there, since hovering may move the element.
 * @param {number} handle
 * @param {AimRequest} request
 */
export function aim(handle, request) {
  disarm();
  // Hovering may change a name, as from "Following" to "Unfollow".
  const owner = request.pointer || request.option !== null ? attached(handle).el : unchanged(handle);
  const el = request.option === null ? owner : drawnOption(owner, request.option);
  if (request.clicks && is(el, "input") && el.type === "file") throw new Refusal("upload");
  if (is(el, "option") && el.getClientRects().length === 0 && el.closest("select"))
    throw new Refusal("in_menu");
  try {
    const { point, takes, scrolled, outside } = reach(el, request);
    const arrived = request.pointer?.x === point.x && request.pointer.y === point.y;
    const steady = arrived && lastBox === placeKey(el);
    lastBox = placeKey(el);
    if (arrived && request.clicks) arm(el, point, takes);
    const holder = /** @type {HTMLElement | null} */ (focused());
    const isField = !!holder && (matches(holder, "input, textarea, select") || holder.isContentEditable);
    return {
      point,
      origin: { x: boxOf(el).x, y: boxOf(el).y },
      scrolled,
      steady,
      outside,
      blurs: window === top && isField && !contains(el, holder),
    };
  } catch (thrown) {
    if (thrown instanceof Clipped && thrown.turn && request.mayWheel) return thrown.turn;
    throw thrown;
  }
}

/**
 * The page may still move before the button goes down, so the press is checked once more as it arrives, and
 * swallowed if it would miss.
 * @param {HTMLElement} el
 * @param {Point} point
 * @param {(hit: Element | null) => boolean} takes
 */
function arm(el, point, takes) {
  /** @type {Guard} */
  const mine = { el, box: lastBox, stop: new AbortController() };
  guard = mine;
  let pressed = false;
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    const target = /** @type {Element} */ (event.composedPath()[0]);
    // A closed shadow root hides the true target.
    const lands = () => takes(shadowOf(target) ? elementAt(point.x, point.y) : target);
    if (event.type === "pointerdown" && !pressed) {
      pressed = true;
      if (!el.isConnected) mine.refusal = new Refusal("gone");
      else if (!lands()) mine.refusal = contains(target, el) ? new Refusal("missed") : coveredBy(target);
    }
    if (mine.refusal) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "pointerup") {
      // A menu that opens at the press often shields its button, which has then had all that it needs.
      const { left, right, top, bottom, width } = boxOf(el);
      const isUnder = point.x >= left && point.x <= right && point.y >= top && point.y <= bottom;
      mine.slipped = el.isConnected && !lands() && placeKey(el) !== mine.box && width > 0 && !isUnder;
      mine.stop.abort();
    }
  };
  for (const view of new Set([window, documentOf(el).defaultView])) {
    for (const type of PRESS_EVENTS)
      view?.addEventListener(type, check, { capture: true, signal: mine.stop.signal });
  }
}

/**
 * Where to let the button go, if the press has moved the element: a field that loses the focus may show an error.
 * @param {Point} pointer
 */
export function follow(pointer) {
  if (!guard || guard.refusal || !guard.el.isConnected || placeKey(guard.el) === guard.box) return null;
  try {
    return reach(guard.el, { clicks: true, pointer }).point;
  } catch {
    return null;
  }
}

export function disarm() {
  const ended = guard;
  guard = undefined;
  ended?.stop.abort();
  return ended;
}

/** Refuses if the last click was swallowed, and tells what else is to be said of it. */
export function confirmClick() {
  const ended = disarm();
  if (ended?.refusal) throw ended.refusal;
  const el = ended?.el;
  const isMenu =
    el && is(el, "select") && el.matches(":is(:open)") && !el.options[0]?.getClientRects().length;
  return { slipped: !!ended?.slipped, openedMenu: !!isMenu };
}
