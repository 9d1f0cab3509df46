// Which parts of the page can be used: those on top, while something lies over the rest.

import {
  attr,
  childrenOf,
  closest,
  contains,
  documentOf,
  elementAt,
  focused,
  inViewport,
  isElement,
  isRendered,
  matches,
  memoised,
  parentOf,
  rectOf,
  tagOf,
} from "./dom.js";

const MODAL = 'dialog:modal, [aria-modal="true"]';
const FLOATING = ["alert", "dialog", "listbox", "menu", "status", "tooltip"].map((role) => `[role=${role}]`);
const TABBABLE = ":is(a[href], button, input, select, textarea):not([tabindex^='-'], :disabled)";
const MAX_SEARCHED_FOR_POPUPS = 300;
/** A smaller box outside the window is there for screen readers, or comes in with the focus. */
const MIN_DRAWER_SIDE = 64;
/** Where in a box to look for what lies on it. */
const PROBES = [0.02, 0.26, 0.5, 0.74, 0.98];

/** What the pointer would reach at some points of a box. @type {(box: DOMRect, spots: number[]) => Element[]} */
function hitsIn(box, spots) {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  if (width <= 0 || height <= 0) return [];
  return spots.flatMap((x) => spots.flatMap((y) => elementAt(left + x * width, top + y * height) ?? []));
}

/** What the pointer would reach in the viewport's middle and corners. @type {(page: Document) => Element[]} */
const viewportHits = memoised(() => {
  const whole = new DOMRect(0, 0, innerWidth, innerHeight);
  return [...hitsIn(whole, [0.5]), ...hitsIn(whole, [0.02, 0.98])];
});

/** @type {(el: Element) => boolean} */
const isOnTop = (el) => hitsIn(rectOf(el), [0.5]).some((hit) => contains(el, hit));

/** @type {(el: Element) => boolean} */
const isDrawn = (el) =>
  Element.prototype.checkVisibility.call(el, { visibilityProperty: true, opacityProperty: true });

/** @type {(el: Element) => boolean} */
const isOpen = (el) =>
  documentOf(el) === document &&
  isDrawn(el) &&
  inViewport(rectOf(el)) &&
  (isOnTop(el) || !closest(el, (at) => attr(at, "aria-hidden") === "true"));

/** The topmost open modal. One in a shadow root is found by where the focus and the pointer would be. */
export function openModal() {
  const around = [focused(), ...viewportHits(document)];
  const enclosing = around.flatMap((el) => closest(el, (at) => matches(at, MODAL)) ?? []);
  const open = [...document.querySelectorAll(MODAL), ...enclosing].filter(isOpen);
  return open.findLast(isOnTop) ?? open.at(-1);
}

/** @type {(el: Element) => boolean} */
const floats = (el) => /absolute|fixed/.test(getComputedStyle(el).position);

/**
 * The modal, and what floats above it. Frameworks put its menus and toasts at the end of the body.
 * @param {Element} modal
 */
export function modalRoots(modal) {
  const candidates = [...document.querySelectorAll(FLOATING.join())];
  const searched = childrenOf(document.body ?? document.documentElement)
    .filter(isElement)
    .reverse();
  for (let at = 0; at < searched.length && at < MAX_SEARCHED_FOR_POPUPS; at++) {
    const el = searched[at];
    if (el === modal || getComputedStyle(el).display === "none") continue;
    if (floats(el) && !contains(el, modal) && isOnTop(el)) candidates.push(el);
    else searched.push(...childrenOf(el).filter(isElement).slice(-MAX_SEARCHED_FOR_POPUPS).reverse());
  }
  for (const hit of hitsIn(rectOf(modal), PROBES)) {
    const over = contains(modal, hit) ? null : closest(hit, floats);
    if (over) candidates.push(over);
  }
  const popups = [...new Set(candidates)].filter(
    (el) => !contains(modal, el) && !contains(el, modal) && isRendered(el) && isOnTop(el) && !isBackdrop(el),
  );
  return [modal, ...popups.filter((el) => !popups.some((outer) => outer !== el && contains(outer, el)))];
}

/** @type {(el: Element) => boolean} */
const isBackdrop = (el) => !el.firstElementChild && !el.textContent?.trim();

/**
 * Pages hide their content from screen readers while a menu is open, and some forget to undo it.
 * Such a part is read if it can be used. What has nothing to use is decoration.
 * @param {Element} el It is marked `aria-hidden`.
 * @param {boolean} othersRead Another such part has been found usable.
 * @returns {"read" | "covered" | undefined}
 */
export function hiddenPart(el, othersRead) {
  if (tagOf(el) === "svg" || (!el.firstElementChild && !matches(el, TABBABLE))) return undefined;
  const box = rectOf(el);
  const isLarge = box.width * box.height >= (innerWidth * innerHeight) / 4;
  const isMain = isLarge || (parentOf(el) === document.body && !floats(el));
  const selector = isMain ? `${TABBABLE}, h1, h2, h3, main` : TABBABLE;
  if (![el, ...el.querySelectorAll(selector)].some((part) => matches(part, selector) && isDrawn(part)))
    return undefined;
  if (!inViewport(box)) return othersRead && !floats(el) ? "read" : undefined;
  if (hitsIn(box, isMain ? [0.1, 0.5, 0.9] : [0.5]).some((hit) => contains(el, hit))) return "read";
  return isMain || hasPopup(document) ? "covered" : undefined;
}

/** @type {(page: Document) => boolean} */
const hasPopup = memoised((page) =>
  [...page.querySelectorAll("[role=dialog], [role=listbox], [role=menu]")].some(
    (el) => isDrawn(el) && closest(el, floats),
  ),
);

/** What is drawn in the viewport, with its ancestors, whose own boxes may lie elsewhere. */
export function drawnOnScreen() {
  /** @type {Set<Element>} */
  const drawn = new Set();
  for (const hit of viewportHits(document)) {
    for (let el = /** @type {Element | null} */ (hit); el; el = parentOf(el)) drawn.add(el);
  }
  return drawn;
}

/**
 * Whether a block is a panel that is folded to nothing, or a drawer that waits outside the window.
 * @param {HTMLElement} el
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
export function isPutAway(el, style, box) {
  if (box.width === 0 || box.height === 0) {
    const clips = (box.height === 0 ? style.overflowY : style.overflowX) !== "visible";
    // With no size at all, it is there for screen readers or to take keys.
    if (!clips || box.width === box.height || /^(body|html)$/.test(tagOf(el)) || !el.textContent?.trim())
      return false;
    const escapes = style.position === "static" ? /absolute|fixed/ : /fixed/;
    const parts = [...Element.prototype.querySelectorAll.call(el, "*")].slice(0, MAX_SEARCHED_FOR_POPUPS);
    return !parts.some((part) => escapes.test(getComputedStyle(part).position) && isOnTop(part));
  }
  if (inViewport(box) || Math.min(box.width, box.height) < MIN_DRAWER_SIDE || style.position !== "fixed")
    return false;
  const contents = new Range();
  contents.selectNodeContents(el);
  return el.offsetParent === null && !inViewport(contents.getBoundingClientRect());
}
