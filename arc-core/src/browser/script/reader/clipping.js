// What cuts an element off, and how far a person could scroll to see it.

import { attr, boxOf, clip, documentOf, is, matches, parentOf, rectOf, tagOf } from "./dom.js";

/**
 * A box that cuts off its content. A script can scroll a `locked` axis, and a person cannot.
 * @typedef {"open" | "locked" | "scrolls"} Axis
 * @typedef {{ el: Element, box: () => DOMRect, x: Axis, y: Axis, isViewport: boolean }} Port
 */

/** @type {(page: Document) => Element} */
export const scrollerOf = (page) => page.scrollingElement ?? page.documentElement;

/** @type {(box: DOMRect) => boolean} */
export const hasSize = (box) => box.width > 0 && box.height > 0;

/** @type {(box: DOMRect) => { x: number, y: number }} */
export const middleOf = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

/** How a refusal names an element. @param {Element} el */
export function selectorOf(el) {
  const [id, [style]] = [attr(el, "id"), el.classList];
  return clip(tagOf(el) + (id ? `#${id}` : "") + (!id && style ? `.${style}` : ""), 80);
}

/** @type {(overflow: string, otherwise: Axis) => Axis} */
function axisOf(overflow, otherwise) {
  if (overflow === "visible") return otherwise;
  return overflow === "hidden" || overflow === "clip" ? "locked" : "scrolls";
}

/**
 * Whether a box with this style is the containing block of a descendant with that position.
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 */
function holds(style, position) {
  if (style.display === "contents") return false;
  if (position !== "fixed" && (position !== "absolute" || style.position !== "static")) return true;
  const effects = [
    style.transform,
    style.translate,
    style.scale,
    style.rotate,
    style.filter,
    style.perspective,
  ];
  return (
    [...effects, style.backdropFilter].some((effect) => effect !== "none") ||
    /transform|filter/.test(style.willChange) ||
    /paint|layout|strict|content/.test(style.contain)
  );
}

/** @param {Element} el */
function clientBoxOf(el) {
  const { x, y, width } = rectOf(el);
  const scale = width / /** @type {HTMLElement} */ (el).offsetWidth || 1;
  const [left, top] = [x + el.clientLeft * scale, y + el.clientTop * scale];
  return boxOf(el, new DOMRect(left, top, el.clientWidth * scale, el.clientHeight * scale));
}

/**
 * The ports around an element, innermost first, through frames. The last is the reader's viewport.
 * @param {Element} el
 * @param {boolean} [inside] It is the element's content that matters, which the element itself may cut.
 * @returns {Generator<Port>}
 */
export function* portsAround(el, inside = false) {
  const page = documentOf(el);
  const root = page.documentElement;
  // The viewport takes its overflow from the root or, if that has none, from the body.
  const donor = getComputedStyle(root).overflow === "visible" && page.body ? page.body : root;
  let position = inside ? "static" : getComputedStyle(el).position;
  let inTopLayer = !inside && matches(el, ":modal, :popover-open");
  for (let at = inside ? el : parentOf(el); at && documentOf(at) === page && !inTopLayer; at = parentOf(at)) {
    const [outer, style] = [at, getComputedStyle(at)];
    inTopLayer = matches(outer, ":modal, :popover-open");
    if (!holds(style, position)) continue;
    position = style.position;
    const isBox = style.display !== "inline" && "offsetWidth" in outer;
    if (!isBox || outer === donor || is(outer, "html") || style.overflow === "visible") continue;
    const [x, y] = [axisOf(style.overflowX, "open"), axisOf(style.overflowY, "open")];
    yield { el: outer, box: () => clientBoxOf(outer), x, y, isViewport: false };
  }
  const view = page.defaultView ?? window;
  const { overflowX, overflowY } = getComputedStyle(donor);
  const [x, y] = [overflowX, overflowY].map((any) =>
    position === "fixed" ? "locked" : axisOf(any, "scrolls"),
  );
  const box = () => boxOf(root, new DOMRect(0, 0, view.innerWidth, view.innerHeight));
  yield { el: scrollerOf(page), box, x, y, isViewport: view === window };
  if (view !== window && view.frameElement) yield* portsAround(view.frameElement);
}

/**
 * The part of a box that a port lets show. Its size is negative if there is none.
 * @param {DOMRect} box
 * @param {Port} port
 */
export function cutBy(box, port) {
  const limit = port.box();
  const [across, down] = [port.x === "open" ? box : limit, port.y === "open" ? box : limit];
  const [left, top] = [Math.max(box.left, across.left), Math.max(box.top, down.top)];
  const [right, bottom] = [Math.min(box.right, across.right), Math.min(box.bottom, down.bottom)];
  return new DOMRect(left, top, right - left, bottom - top);
}

/** The part of a box that shows now, if any does. @type {(box: DOMRect, ports: Port[]) => DOMRect | undefined} */
export function visiblePart(box, ports) {
  let part = box;
  for (const port of ports) if (hasSize(part)) part = cutBy(part, port);
  return hasSize(part) ? part : undefined;
}

/**
 * How far to scroll so that `start..end` lies in `from..to`.
 * @param {number[]} span `[start, end, from, to]`
 * @param {ScrollLogicalPosition} alignment
 */
function distance([start, end, from, to], alignment) {
  if (alignment === "center") return (start + end - from - to) / 2;
  if (alignment !== "nearest") return alignment === "start" ? start - from : end - to;
  const [before, after] = [start - from, end - to];
  if (before * after <= 0) return 0;
  return Math.abs(before) < Math.abs(after) ? before : after;
}

/**
 * Scrolls a box into view as a person could. `scrollIntoView` would also scroll what is locked.
 * @param {() => DOMRect} boxNow
 * @param {Port[]} ports
 * @param {ScrollLogicalPosition} block
 * @returns {{ port: Port, dx: number, dy: number } | undefined} The port that still cuts all of it off.
 */
export function reveal(boxNow, ports, block) {
  for (const [index, port] of ports.entries()) {
    const part = () => visiblePart(boxNow(), ports.slice(0, index));
    const [box, limit] = [part(), port.box()];
    if (!box) return undefined;
    const dx = distance([box.left, box.right, limit.left, limit.right], "nearest");
    const dy = distance([box.top, box.bottom, limit.top, limit.bottom], block);
    const [left, top] = [port.x === "scrolls" ? dx : 0, port.y === "scrolls" ? dy : 0];
    if (left || top) Element.prototype.scrollBy.bind(port.el)({ left, top, behavior: "instant" });
    const shown = cutBy(part() ?? box, port);
    const isLocked = (shown.width <= 0 && port.x === "locked") || (shown.height <= 0 && port.y === "locked");
    if (isLocked) return { port, dx, dy };
  }
  return undefined;
}

/** Remembers how far the ports are scrolled, and returns how to go back. @param {Port[]} ports */
export function scrollMark(ports) {
  const marks = ports.map(({ el }) => ({ el, left: el.scrollLeft, top: el.scrollTop }));
  return () => {
    for (const { el, left, top } of marks) {
      const moved = el.scrollLeft !== left || el.scrollTop !== top;
      if (moved) Element.prototype.scrollTo.bind(el)({ left, top, behavior: "instant" });
    }
  };
}
