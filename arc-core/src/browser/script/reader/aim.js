// Where the pointer must go to reach an element.

import { hasSize, middleOf, portsAround, reveal, scrollMark, selectorOf, visiblePart } from "./clipping.js";
import { boxOf, clip, closest, contains, documentOf, elementAt, is, isRendered, matches } from "./dom.js";
import { meantText, Refusal } from "./handles.js";
import { labelsOf, nameOf } from "./names.js";
import { CONTROLS, isDisabled, roleOf } from "./roles.js";
import { textOf } from "./rows.js";
import { shellsOf } from "./widgets.js";

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {object} Approach
 * @property {boolean} [clicks] Another control inside the element would take the click for itself.
 * @property {boolean} [looks] A disabled element will do.
 * @property {Point | null} [offset] From the element's top left.
 * @property {Point | null} [pointer] Where the pointer is, which is the best place if it will do.
 */

/** Where in a box to try, the middle first. */
const SPOTS = [0.5, 0.2, 0.8, 0.04, 0.96];
/** A sticky bar may cover one of these places, but hardly all. @type {ScrollLogicalPosition[]} */
export const ALIGNMENTS = ["center", "end", "start"];

/** An element that is cut off, by something that may scroll by listening to the wheel. */
export class Clipped extends Refusal {
  /** @param {NonNullable<ReturnType<typeof reveal>>} cut */
  constructor({ port, dx, dy }) {
    super("clipped", { selector: selectorOf(port.el) });
    const listens = (/** @type {Element | null} */ el) =>
      !!el && !el.dispatchEvent(new Event("arc:wheel", { cancelable: true }));
    const shown = visiblePart(port.box(), [...portsAround(port.el)]);
    const takesWheel = listens(port.el) || listens(port.el.parentElement);
    this.turn = shown && takesWheel ? { point: middleOf(shown), wheel: { x: dx, y: dy } } : undefined;
  }
}

/** @param {Element | null} cover */
export function coveredBy(cover) {
  if (!cover) return new Refusal("hidden");
  const named = closest(cover, (el) => /dialog|alert|button|link|iframe/.test(roleOf(el))) ?? cover;
  const text = nameOf(named, roleOf(named)) || textOf([named], () => false);
  return new Refusal("covered", { selector: selectorOf(named), text: clip(text, 80) });
}

/** Its boxes, or those of the text that was meant, in the reader's viewport. @param {Element} surface */
export function boxesOf(surface) {
  const text = meantText.get(surface);
  const own = text ? [] : [...surface.getClientRects()].filter(hasSize);
  // An inline element around a block, or one with floating content, may have no area of its own.
  const range = documentOf(surface).createRange();
  range.selectNodeContents(text ?? surface);
  const rects = own.length > 0 ? own : [...range.getClientRects()].filter(hasSize);
  return rects.slice(0, 3).map((rect) => boxOf(surface, rect));
}

/** @type {(surface: Element) => import("./clipping.js").Port[]} */
export const portsOf = (surface) => [...portsAround(surface, !!meantText.get(surface))];

/** @param {DOMRect | undefined} box */
function* pointsIn(box) {
  if (!box) return;
  for (const y of SPOTS) for (const x of SPOTS) yield { x: box.x + x * box.width, y: box.y + y * box.height };
}

/** A thin line takes the pointer only on its stroke, which may miss every spot of its box. @param {Element} el */
function* pointsAlong(el) {
  const shape = /** @type {SVGGeometryElement | null} */ (
    el.localName === "g" ? el.querySelector("path, line, polyline, polygon, circle, ellipse, rect") : el
  );
  const matrix = shape && "getTotalLength" in shape && isRendered(shape) && shape.getScreenCTM();
  if (!matrix) return;
  for (const share of SPOTS) {
    const { x, y } = shape.getPointAtLength(share * shape.getTotalLength()).matrixTransform(matrix);
    const box = boxOf(shape, new DOMRect(x, y, 1, 1));
    yield { x: box.x, y: box.y };
  }
}

/** @type {(el: Element) => boolean} */
const hasVeil = (el) =>
  ["::before", "::after"].some((pseudo) => /absolute|fixed/.test(getComputedStyle(el, pseudo).position));

/**
 * What stands for an element under the pointer, and a test of whether input on `hit` is input on it.
 * @param {HTMLElement} el
 * @param {Approach} approach
 */
function surfacesOf(el, { clicks, offset }) {
  const shown = (/** @type {Element} */ at) => isRendered(at) || getComputedStyle(at).display === "contents";
  const others = offset ? [] : [...labelsOf(el), ...(shown(el) ? shellsOf(el) : [])];
  const surfaces = [el, ...others].filter(shown);
  const role = roleOf(el);
  const ownsItsParts = !clicks || !!offset || /combobox|slider|spinbutton|textbox/.test(role);
  /** @param {Element | null} hit */
  const takes = (hit) => {
    if (ownsItsParts && contains(el, hit)) return true;
    // The text of a button often lets the pointer through to the button.
    const passesThrough = !CONTROLS.has(role) && getComputedStyle(el).pointerEvents === "none";
    if (passesThrough && hit && CONTROLS.has(roleOf(hit)) && contains(hit, el)) return true;
    // An overlay is no part of a field, however near it lies in the document.
    const isOverlay = (/** @type {Element} */ at) =>
      getComputedStyle(at).position === "fixed" && !contains(el, at);
    const taker = closest(hit, (at) => surfaces.includes(at) || CONTROLS.has(roleOf(at)) || isOverlay(at));
    return !!taker && surfaces.includes(taker);
  };
  return { surfaces, takes };
}

/**
 * Scrolls an element into view if need be, and finds a point at which it takes the pointer.
 * @param {HTMLElement} el
 * @param {Approach} [approach]
 */
export function reach(el, approach = {}) {
  const { looks, offset, pointer } = approach;
  const inDisabled = !CONTROLS.has(roleOf(el)) && closest(el, (at) => matches(at, "button:disabled"));
  if (!looks && (isDisabled(el) || inDisabled)) throw new Refusal("disabled");
  const { surfaces, takes } = surfacesOf(el, approach);
  if (pointer && !offset && takes(elementAt(pointer.x, pointer.y)))
    return { point: pointer, takes, scrolled: false, outside: false };
  const own = boxOf(el);
  // A point outside the element is only measured from it, and may be on anything.
  const isOutside =
    !!offset && (offset.x < 0 || offset.y < 0 || offset.x >= own.width || offset.y >= own.height);
  const accepts = isOutside ? () => true : takes;
  /** @type {Element | null} */
  let cover = null;
  let cut;
  for (const surface of surfaces) {
    const ports = portsOf(surface).filter((port) => !isOutside || port.isViewport || port.y === "scrolls");
    const spot = () => new DOMRect(boxOf(el).x + (offset?.x ?? 0), boxOf(el).y + (offset?.y ?? 0), 1, 1);
    const boxes = () => (offset ? [spot()] : boxesOf(surface));
    const scrollBack = scrollMark(ports);
    for (const block of [undefined, ...ALIGNMENTS]) {
      const stillCut = block && reveal(() => boxes()[0] ?? new DOMRect(), ports, block);
      cut ??= stillCut;
      const parts = boxes().map((box) => visiblePart(box, ports));
      const points = offset
        ? parts.flatMap((part) => (part ? { x: spot().x, y: spot().y } : []))
        : [...parts.flatMap((part) => [...pointsIn(part)]), ...pointsAlong(surface)];
      for (const point of points) {
        const hit = elementAt(point.x, point.y);
        if (accepts(hit)) return { point, takes: accepts, scrolled: !!block, outside: isOutside };
        // A backdrop is drawn by an element that may well be an ancestor.
        if (block && hit && (!contains(hit, surface) || is(hit, "dialog") || hasVeil(hit))) cover ??= hit;
      }
    }
    scrollBack();
  }
  if (isOutside && surfaces.length > 0) throw new Refusal("point_out_of_view");
  if (cover) throw coveredBy(cover);
  if (cut && !cut.port.isViewport && hasSize(cut.port.box())) throw new Clipped(cut);
  const isInert = surfaces.length > 0 && getComputedStyle(el).pointerEvents === "none";
  throw new Refusal(isInert ? "inert" : "hidden");
}

/**
 * Where to let go of something that is dragged to an element. What is dragged hides it from a hit test.
 * @param {HTMLElement} el
 * @param {boolean} scrolls
 */
export function dropPoint(el, scrolls) {
  // A text stands for the item that holds nothing else, whose middle may be far from its own.
  if (meantText.get(el)?.data.trim() === el.textContent?.trim()) meantText.delete(el);
  const [ports, boxNow] = [portsOf(el), () => boxesOf(el)[0] ?? new DOMRect()];
  if (!isRendered(el)) throw new Refusal("hidden");
  const scrollBack = scrollMark(ports);
  const shown = visiblePart(boxNow(), ports);
  if (shown && !scrolls) return middleOf(shown);
  reveal(boxNow, ports, "center");
  const revealed = visiblePart(boxNow(), ports);
  if (!scrolls) scrollBack();
  if (!revealed) throw new Refusal("hidden");
  return scrolls ? middleOf(revealed) : null;
}
