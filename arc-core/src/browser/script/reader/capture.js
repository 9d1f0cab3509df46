// The measures that a screenshot needs. Whatever is scrolled for one is scrolled back.

import { boxesOf, Clipped, portsOf } from "./aim.js";
import { hasSize, portsAround, reveal, scrollerOf, scrollMark, selectorOf, visiblePart } from "./clipping.js";
import { inFrame } from "./crossing.js";
import { boxOf, childrenOf, isElement, isFrame, isRendered, scrolls } from "./dom.js";
import { viewOf } from "./editors.js";
import { meantText, Refusal } from "./handles.js";
import { holdStill } from "./still.js";

const MAX_SEARCHED_FOR_SCROLLERS = 30_000;
/** Less than this is padding or rounding. */
const MIN_UNSEEN_PIXELS = 8;

/** Innermost last. @type {(() => void)[]} */
let undoings = [];

/** Leaves the page as it was before the capture. */
export function endCapture() {
  const pending = undoings.reverse();
  undoings = [];
  for (const undo of pending) undo();
}

/** @type {(box: DOMRect) => { x: number, y: number, width: number, height: number }} */
const plain = ({ x, y, width, height }) => ({ x, y, width, height });

/** The page's size, and the viewport's place in it. */
export function measurePage() {
  const page = scrollerOf(document);
  const [width, height] = [Math.max(page.scrollWidth, innerWidth), Math.max(page.scrollHeight, innerHeight)];
  return {
    title: document.title.slice(0, 1000),
    page: { x: 0, y: 0, width, height },
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    overflows: page.scrollWidth > page.clientWidth,
  };
}

export function beginCapture() {
  endCapture();
  undoings.push(scrollMark([...portsAround(document.documentElement)]));
}

export function holdForCapture() {
  undoings = undoings.concat(holdStill());
}

/** @type {(top: number) => void} */
export const movePage = (top) => void scrollTo({ left: 0, top, behavior: "instant" });

/**
 * Has the browser draw what it skips while that is off the screen. An animation does that without a change
 * to any element, which the page would observe.
 */
export function drawSkippedContent() {
  const skipped = [...document.querySelectorAll("*")].filter(
    (el) => getComputedStyle(el).contentVisibility === "auto",
  );
  for (const el of skipped) {
    const drawn = { contentVisibility: "visible", contain: "layout style paint" };
    const animation = el.animate([drawn, drawn], { fill: "both" });
    undoings.push(() => animation.cancel());
  }
}

/** @type {(el: HTMLElement) => DOMRect} */
const wholeBoxOf = (el) =>
  meantText.get(el) || !hasSize(boxOf(el)) ? (boxesOf(el)[0] ?? new DOMRect()) : boxOf(el);

/** @typedef {{ boxNow: () => DOMRect, ports: import("./clipping.js").Port[] }} Subject */

/** A code editor is its view. @param {HTMLElement} target */
function subjectOf(target) {
  const el = /** @type {HTMLElement} */ (viewOf(target) ?? target);
  if (!isRendered(el)) throw new Refusal("hidden");
  return { el, boxNow: () => wholeBoxOf(el), ports: portsOf(el) };
}

/** Scrolls something into view, as far as a person could. Returns whether it had to. @param {Subject} subject */
function showSubject({ boxNow, ports }) {
  const [box, part] = [boxNow(), visiblePart(boxNow(), ports)];
  undoings.push(scrollMark(ports));
  if (part && part.width > box.width - 1 && part.height > box.height - 1) return false;
  // The middle is where no sticky bar is. What is taller than the window is seen from its top.
  const cut = reveal(boxNow, ports, box.height < innerHeight ? "center" : "start");
  if (cut && !cut.port.isViewport) throw new Clipped(cut);
  return true;
}

/** The part that shows. It may go on beyond the top viewport, which a screenshot can unroll. @param {Subject} subject */
function measureSubject({ boxNow, ports }) {
  /** @type {(axis: import("./clipping.js").Axis) => import("./clipping.js").Axis} */
  const unrolled = (axis) => (axis === "scrolls" && window === top ? "open" : axis);
  const limits = ports.map((port) =>
    port.isViewport ? { ...port, x: unrolled(port.x), y: unrolled(port.y) } : port,
  );
  const [box, part] = [boxNow(), visiblePart(boxNow(), limits)];
  if (!part || part.width < 1 || part.height < 1) throw new Refusal("hidden");
  return { part: plain(part), share: (part.width * part.height) / (box.width * box.height) };
}

/** @type {(target: HTMLElement) => boolean} */
export const showElement = (target) => showSubject(subjectOf(target));

/** @param {HTMLElement} target */
export function measureElement(target) {
  const subject = subjectOf(target);
  const { part, share } = measureSubject(subject);
  // An editor's view is as large as its text could be.
  return { part, share: subject.el === target ? share : 1, scroller: largestScroller(subject.el) };
}

/** @type {(id: number, box: import("./crossing.js").Box) => boolean} */
export const showThroughFrame = (id, box) => showSubject(inFrame(id, box));

/** @type {(id: number, box: import("./crossing.js").Box) => unknown} */
export const measureThroughFrame = (id, box) => measureSubject(inFrame(id, box));

/** Of the boxes in an element that scroll on their own, the one that keeps the most from view. @param {Element} root */
export function largestScroller(root) {
  let [found, most] = [/** @type {{ selector: string, pixels: number } | null} */ (null), 0];
  const queue = [root];
  for (let at = 0; at < queue.length && at < MAX_SEARCHED_FOR_SCROLLERS; at++) {
    const el = queue[at];
    const inner = isFrame(el) ? el.contentDocument : null;
    const box = inner ? scrollerOf(inner) : el;
    const [across, down] = [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
    const unseen = Math.max(across * box.clientHeight, down * box.clientWidth);
    const isPage = el === document.documentElement || (el === document.body && isPageBody());
    if (Math.max(across, down) >= MIN_UNSEEN_PIXELS && unseen > most && !isPage && isRendered(el)) {
      if (inner || scrolls(el, getComputedStyle(el))) {
        [found, most] = [{ selector: selectorOf(el), pixels: Math.max(across, down) }, unseen];
      }
    }
    for (const child of childrenOf(inner?.documentElement ?? el)) if (isElement(child)) queue.push(child);
  }
  return found;
}

/** Whether the body's overflow is the viewport's. */
const isPageBody = () => getComputedStyle(document.documentElement).overflow === "visible";
