// Where an element is, and how much of it is clipped.

import { portsAround } from "../reader/clipping.js";
import { inFrame } from "../reader/crossing.js";
import { boxOf, contains, documentOf, parentOf } from "../reader/dom.js";
import { selectorOf } from "./findings.js";
import { areaOf, EVERYWHERE, intersection, plain, union } from "./rects.js";

/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {{ x: number, y: number, width: number, height: number }} Frame */

/**
 * @typedef {object} Place
 * @property {Frame} whole
 * @property {Frame} showing The part that is in view now.
 * @property {number} visible
 * @property {number} inViewport
 * @property {string} [clippedBy]
 */

/** @type {(rect: Rect) => Frame} */
export const frameOf = ({ left, top, right, bottom }) => ({
  x: left,
  y: top,
  width: Math.max(0, right - left),
  height: Math.max(0, bottom - top),
});

/** The rectangle that `clip` or an inset `clip-path` leaves of an element. @param {Element} el */
function shapeOf(el) {
  const { clip, clipPath, position } = getComputedStyle(el);
  const { left, top, right, bottom, width, height } = boxOf(el);
  const inset = clipPath.match(/^inset\(([-\d.px% ]+?)(?: round .*)?\)$/)?.[1].split(" ");
  if (inset) {
    const [above, after = above, below = above, before = after] = inset;
    /** @type {(length: string, side: number) => number} */
    const pixels = (length, side) => Number.parseFloat(length) * (length.endsWith("%") ? side / 100 : 1);
    const [x, y] = [left + pixels(before, width), top + pixels(above, height)];
    return { left: x, top: y, right: right - pixels(after, width), bottom: bottom - pixels(below, height) };
  }
  const sides = /absolute|fixed/.test(position) ? clip.match(/auto|-?[\d.]+/g) : null;
  if (sides?.length !== 4) return EVERYWHERE;
  const [y, x2, y2, x] = sides.map((side, at) =>
    side === "auto" ? [0, width, height, 0][at] : Number(side),
  );
  return { left: left + x, top: top + y, right: left + x2, bottom: top + y2 };
}

/**
 * The edges of a port that no scrolling moves its content across. A scroller's start is one.
 * @param {import("../reader/clipping.js").Port} port
 * @param {{ x: boolean, y: boolean }} freed The axes along which an inner port scrolls.
 */
function hardEdges(port, freed) {
  const { left, top, right, bottom } = port.box();
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = port.el;
  // Some scrollers start at their right or bottom, so their content may lie before them.
  const { direction, flexDirection } = getComputedStyle(port.el);
  const reversed = flexDirection.endsWith("reverse");
  const before = {
    x: direction === "rtl" || reversed ? scrollWidth - clientWidth : scrollLeft,
    y: reversed ? scrollHeight - clientHeight : scrollTop,
  };
  const edges = { ...EVERYWHERE };
  if (!freed.x && port.x === "locked") Object.assign(edges, { left, right });
  if (!freed.y && port.y === "locked") Object.assign(edges, { top, bottom });
  if (!freed.x && port.x === "scrolls") edges.left = left - before.x;
  if (!freed.y && port.y === "scrolls") edges.top = top - before.y;
  freed.x ||= port.x === "scrolls" && scrollWidth > clientWidth;
  freed.y ||= port.y === "scrolls" && scrollHeight > clientHeight;
  return edges;
}

/** @param {import("../reader/clipping.js").Port} port */
function presentEdges(port) {
  const edges = plain(port.box());
  if (port.x === "open") Object.assign(edges, { left: EVERYWHERE.left, right: EVERYWHERE.right });
  if (port.y === "open") Object.assign(edges, { top: EVERYWHERE.top, bottom: EVERYWHERE.bottom });
  return edges;
}

/**
 * @param {Element} el
 * @param {Rect[]} parts Its box, or the lines of a text in it, in the reader's viewport.
 * @param {boolean} inside They are its content, which it may clip itself.
 * @returns {Place}
 */
export function placeOfParts(el, parts, inside) {
  const freed = { x: false, y: false };
  const ports = [...portsAround(el, inside)];
  const limits = ports.map((port) => ({
    by: port.isViewport ? undefined : port.el,
    hard: hardEdges(port, freed),
    now: presentEdges(port),
  }));
  for (
    let at = /** @type {Element | null} */ (el);
    at && documentOf(at) === documentOf(el);
    at = parentOf(at)
  ) {
    const shape = shapeOf(at);
    // An ancestor's shape lets through what can be scrolled into it.
    const outer = at;
    const scrolls = ports.some((port) => [port.x, port.y].includes("scrolls") && contains(outer, port.el));
    if (shape !== EVERYWHERE)
      limits.unshift({ by: at, hard: scrolls && at !== el ? EVERYWHERE : shape, now: shape });
  }
  const area = parts.reduce((sum, part) => sum + areaOf(part), 0);
  /** @type {(edges: Rect) => number} */
  const share = (edges) =>
    area ? parts.reduce((sum, part) => sum + areaOf(intersection(part, edges)), 0) / area : 0;
  const [hard, now] = [limits.map((limit) => limit.hard), limits.map((limit) => limit.now)].map((edges) =>
    edges.reduce(intersection, EVERYWHERE),
  );
  const by = area ? limits.find((limit) => share(limit.hard) < 0.995)?.by : undefined;
  const whole = plain(boxOf(el));
  return {
    whole: frameOf(whole),
    showing: frameOf(intersection(parts.reduce(union, parts[0] ?? whole), now)),
    visible: Math.max(share(hard), share(now)),
    inViewport: share(now),
    clippedBy: by && selectorOf(by),
  };
}

/**
 * The place of an element of another origin's frame, as seen from around that.
 * @param {number} id
 * @param {Place} inner
 * @returns {Place}
 */
export function placeThroughFrame(id, inner) {
  const { frame, boxNow } = inFrame(id, inner.showing);
  const outer = placeOfParts(frame, [plain(boxNow())], false);
  // What is scrolled out of its frame's view is no more clipped for that.
  const visible = inner.inViewport > 0 ? outer.visible : 1;
  return {
    whole: frameOf(inFrame(id, inner.whole).boxNow()),
    showing: outer.showing,
    visible: inner.visible * visible,
    inViewport: inner.inViewport * outer.inViewport,
    clippedBy: inner.clippedBy ?? outer.clippedBy,
  };
}
