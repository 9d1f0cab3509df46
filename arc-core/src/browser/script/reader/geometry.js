// Scrolling, and the measures that a screenshot needs.

import { boxOf, closest, documentOf, elementAt, is, isFrame, isRendered, parentOf, scrolls } from "./dom.js";
import { Refusal } from "./handles.js";
import { openModal } from "./modal.js";

/** @type {(page: Document) => Element} */
const scrollerOf = (page) => page.scrollingElement ?? page.documentElement;

/**
 * @param {Element} el
 * @param {boolean} sideways
 */
function canScroll(el, sideways) {
  const room = sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  return room > 1 && (el === scrollerOf(documentOf(el)) || scrolls(el, getComputedStyle(el)));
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
  const sideways = !!dx && !dy;
  const start = el && isFrame(el) && el.contentDocument ? scrollerOf(el.contentDocument) : el;
  const page = scrollerOf(document);
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  const from = start ?? (canScroll(page, sideways) && !openModal() ? page : elementAt(middle.x, middle.y));
  const scroller = closest(from, (at) => canScroll(at, sideways));
  const unsaid = dx === null && dy === null;
  if (unsaid && start && scroller !== start) start.scrollIntoView({ block: "center", behavior: "instant" });
  else
    scroller?.scrollBy({
      left: dx ?? 0,
      top: unsaid ? scroller.clientHeight * 0.8 : (dy ?? 0),
      behavior: "instant",
    });
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller ?? page;
  const box = el && boxOf(el);
  return {
    at: [scrollLeft, scrollTop].map(Math.round),
    end: [scrollWidth - clientWidth, scrollHeight - clientHeight],
    // Maps and canvases scroll by listening to the wheel.
    wheel:
      scroller || (unsaid && el)
        ? null
        : box
          ? { x: box.x + box.width / 2, y: box.y + box.height / 2 }
          : middle,
  };
}

/** Where the page was before it was scrolled to its top for a screenshot. */
let before = { left: 0, top: 0 };

export function scrollBack() {
  scrollTo({ ...before, behavior: "instant" });
}

/**
 * The part of an element that the scrollers around it let show.
 * @param {Element} el
 */
function unclipped(el) {
  let { left, top, right, bottom } = boxOf(el);
  for (let outer = parentOf(el); outer; outer = parentOf(outer)) {
    if (is(outer, "html") || is(outer, "body") || !scrolls(outer, getComputedStyle(outer))) continue;
    const box = boxOf(outer);
    [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
    [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
  }
  // What is fixed in place is not clipped by its ancestors.
  return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : boxOf(el);
}

/**
 * The page's size, and the viewport's or an element's place in it.
 * @param {HTMLElement | null} el
 * @param {boolean} whole The page is to be drawn from its top, where a sticky header belongs.
 */
export function measure(el, whole) {
  if (whole) {
    before = { left: scrollX, top: scrollY };
    scrollTo({ left: 0, top: 0, behavior: "instant" });
  }
  if (el && !isRendered(el)) throw new Refusal("hidden");
  el?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = el ? unclipped(el) : new DOMRect(0, 0, innerWidth, innerHeight);
  if (box.width < 1 || box.height < 1) throw new Refusal("hidden");
  const page = scrollerOf(document);
  const [width, height] = [Math.max(page.scrollWidth, innerWidth), Math.max(page.scrollHeight, innerHeight)];
  return {
    title: document.title.slice(0, 1000),
    page: { x: 0, y: 0, width, height },
    part: { x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height },
    inView: box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight,
    overflows: page.scrollWidth > page.clientWidth,
  };
}
