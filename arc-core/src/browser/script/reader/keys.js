// Where keys go, and whether the page made use of one.

import { documentOf, focused, is, isFrame, matches } from "./dom.js";
import { isSecret } from "./names.js";
import { isReadOnly, roleOf, TOGGLES } from "./roles.js";
import { isCodeEditor } from "./widgets.js";

/** @type {KeyboardEvent | undefined} */
let lastKey;

/** @param {KeyboardEvent} event */
function remember(event) {
  if (event.isTrusted) lastKey = event;
}

export function watchKeys() {
  lastKey = undefined;
  const holder = focused();
  if (holder) isSecret(holder);
  const view = (holder && documentOf(holder).defaultView) ?? window;
  view.addEventListener("keydown", remember, true);
}

/** Whether the page kept the browser from acting on the last key. */
export const keyWasHandled = () => !!lastKey?.defaultPrevented;

/** @type {(el: Element) => boolean} */
export const isTextField = (el) =>
  is(el, "textarea") || (is(el, "input") && !TOGGLES.has(roleOf(el)) && roleOf(el) !== "button");

/** How text gets into the element that has the focus. */
export function focusedField() {
  const el = /** @type {HTMLElement | null} */ (focused());
  if (!el) return "none";
  if (matches(el, "input[type=file]")) return "none";
  if (isReadOnly(el)) return "none";
  // So that it is still known for one after a "show password" button.
  isSecret(el);
  if (isCodeEditor(el)) return "editor";
  if (is(el, "input")) return isTextField(el) ? "line" : "none";
  // What has the focus in a frame of another origin cannot be seen from here.
  return isTextField(el) || el.isContentEditable || isFrame(el) ? "lines" : "none";
}
