// What can be used while a modal is open.

import {
  attr,
  boxOf,
  closest,
  contains,
  documentOf,
  elementAt,
  focused,
  inViewport,
  isRendered,
  matches,
} from "./dom.js";

const MODAL = 'dialog:modal, [aria-modal="true"]';
/** Frameworks put a modal's menus and toasts at the end of the body. */
const FLOATING = ["alert", "dialog", "listbox", "menu", "status", "tooltip"].map((role) => `[role=${role}]`);

/** @param {Element} el */
function isOnTop(el) {
  const box = boxOf(el);
  const middle = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ size) =>
    (Math.max(from, 0) + Math.min(to, size)) / 2;
  return contains(
    el,
    elementAt(middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)),
  );
}

/** @type {(el: Element) => boolean} */
const isOpen = (el) =>
  documentOf(el) === document &&
  el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
  inViewport(boxOf(el)) &&
  !closest(el, (at) => attr(at, "aria-hidden") === "true");

/** The topmost open modal. One in a shadow root is found by where the focus and the pointer would be. */
export function openModal() {
  const around = [focused(), elementAt(innerWidth / 2, innerHeight / 2), elementAt(innerWidth - 1, 0)];
  const enclosing = around.flatMap((el) => closest(el, (at) => matches(at, MODAL)) ?? []);
  const open = [...document.querySelectorAll(MODAL), ...enclosing].filter(isOpen);
  return open.findLast(isOnTop) ?? open.at(-1);
}

/**
 * The modal, and what floats above it.
 * @param {Element} modal
 */
export function modalRoots(modal) {
  const roots = [modal];
  for (const el of document.querySelectorAll(FLOATING.join())) {
    const apart = roots.every((root) => !contains(root, el) && !contains(el, root));
    if (apart && isRendered(el) && isOnTop(el)) roots.push(el);
  }
  return roots;
}
