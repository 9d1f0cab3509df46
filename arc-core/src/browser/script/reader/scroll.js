// Scrolling, as far as a person could.

import { boxesOf, Clipped, portsOf } from "./aim.js";
import { middleOf, portsAround, reveal, scrollerOf, visiblePart } from "./clipping.js";
import { boxOf, closest, documentOf, elementAt, isFrame, isRendered, scrolls } from "./dom.js";
import { viewOf } from "./editors.js";
import { Refusal } from "./handles.js";
import { openModal } from "./modal.js";

/**
 * @param {Element} el
 * @param {boolean} sideways
 */
function canScroll(el, sideways) {
  const room = sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  if (room <= 1) return false;
  const page = documentOf(el);
  if (el !== scrollerOf(page)) return scrolls(el, getComputedStyle(el));
  const [viewport] = portsAround(page.documentElement);
  return (sideways ? viewport.x : viewport.y) === "scrolls";
}

/**
 * The scroller that fills most of an element, as the rows do in a grid.
 * @param {Element} el
 * @param {boolean} sideways
 */
function bodyOf(el, sideways) {
  const areaOf = (/** @type {Element} */ part) => part.clientWidth * part.clientHeight;
  const least = areaOf(el) / 2;
  return [...el.querySelectorAll("*")].find((part) => areaOf(part) > least && canScroll(part, sideways));
}

/** @param {Element} el */
function bringIntoView(el) {
  const cut = reveal(() => boxesOf(el)[0] ?? new DOMRect(), portsOf(el), "center");
  if (cut) throw new Clipped(cut);
}

/**
 * With no element, the page scrolls or, in an app that fills the window, what is in its middle.
 * With an element and no distance, something that is no scroller is brought into view.
 * @param {HTMLElement | null} el
 * @param {number | null} dx
 * @param {number | null} dy
 */
export function scroll(el, dx, dy) {
  if (el && !isRendered(el)) throw new Refusal("hidden");
  const [sideways, unsaid] = [!!dx && !dy, dx === null && dy === null];
  const start = el && isFrame(el) && el.contentDocument ? scrollerOf(el.contentDocument) : el;
  const page = scrollerOf(document);
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  const from = start ?? (canScroll(page, sideways) && !openModal() ? page : elementAt(middle.x, middle.y));
  // An editor scrolls its view by listening to the wheel, and the page around it is not what was meant.
  const around = el && viewOf(el) && !unsaid ? null : closest(from, (at) => canScroll(at, sideways));
  const scroller = (start && around !== start && !unsaid && bodyOf(start, sideways)) || around;
  if (unsaid && start && scroller !== start) bringIntoView(start);
  else
    scroller?.scrollBy({
      left: dx ?? 0,
      top: unsaid ? scroller.clientHeight * 0.8 : (dy ?? 0),
      behavior: "instant",
    });
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller ?? page;
  const surface = el && (viewOf(el) ?? el);
  const box = surface && visiblePart(boxOf(surface), portsOf(surface));
  return {
    at: [scrollLeft, scrollTop].map(Math.round),
    end: [scrollWidth - clientWidth, scrollHeight - clientHeight],
    // For the pages around a frame to show.
    shown: unsaid && box ? middleOf(box) : null,
    // Maps and canvases scroll by listening to the wheel.
    wheel: scroller || (unsaid && el) ? null : box ? middleOf(box) : middle,
  };
}
