// Where the pointer must go to reach an element, and the proof that it arrived.

import {
  attr,
  boxOf,
  clip,
  closest,
  contains,
  documentOf,
  elementAt,
  is,
  isRendered,
  parentOf,
  tagOf,
} from "./dom.js";
import { Refusal } from "./handles.js";
import { labelsOf, nameOf } from "./names.js";
import { CONTROLS, isDisabled, roleOf } from "./roles.js";
import { textOf } from "./rows.js";

/** Where in a box to try, the middle first. */
const SPOTS = [0.5, 0.2, 0.8, 0.04, 0.96];
/** A sticky bar may cover one of these places, but hardly all. @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** @type {{ stop: AbortController, cover?: Refusal } | undefined} */
let guard;

/** @param {Element | null} cover */
function coveredBy(cover) {
  if (!cover) return new Refusal("hidden");
  const named = closest(cover, (el) => /dialog|alert|button|link|iframe/.test(roleOf(el))) ?? cover;
  const [id, [style]] = [attr(named, "id"), named.classList];
  const selector = tagOf(named) + (id ? `#${id}` : "") + (!id && style ? `.${style}` : "");
  const text = nameOf(named, roleOf(named)) || textOf([named], () => false);
  return new Refusal("covered", { selector: clip(selector, 80), text: clip(text, 80) });
}

/**
 * Whether a click on `hit` is one on `surface`, and not on another control inside it.
 * @param {Element | null} hit
 * @param {Element} surface
 * @param {Element} el
 */
function reaches(hit, surface, el) {
  const taker = closest(hit, (at) => at === surface || at === el || CONTROLS.has(roleOf(at)));
  return taker === surface || taker === el;
}

/** @param {Element} surface */
function* pointsOn(surface) {
  // An inline element around a block, or one with floating content, may have no area of its own.
  const range = documentOf(surface).createRange();
  range.selectNodeContents(surface);
  const hasArea = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  const own = [...surface.getClientRects()].filter(hasArea);
  for (const rect of (own.length > 0 ? own : [...range.getClientRects()].filter(hasArea)).slice(0, 3)) {
    const box = boxOf(surface, rect);
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const y of SPOTS) for (const x of SPOTS) yield { x: left + x * width, y: top + y * height };
  }
}

/**
 * Remembers how far everything around an element is scrolled, and returns how to go back.
 * @param {Element} el
 */
function scrollMark(el) {
  /** @type {[Element, ScrollToOptions][]} */
  const marks = [];
  for (let at = parentOf(el); at; at = parentOf(at)) {
    marks.push([at, { left: at.scrollLeft, top: at.scrollTop, behavior: "instant" }]);
  }
  return () => {
    for (const [at, place] of marks) Element.prototype.scrollTo.bind(at)(place);
  };
}

/**
 * Scrolls an element into view if need be, and finds a point at which it takes the pointer.
 * @param {HTMLElement} el
 */
export function reach(el) {
  if (isDisabled(el)) throw new Refusal("disabled");
  const shown = (/** @type {Element} */ at) => isRendered(at) || getComputedStyle(at).display === "contents";
  const surfaces = [el, ...labelsOf(el)].filter(shown);
  const scrollBack = scrollMark(el);
  /** @type {Element | null} */
  let cover = null;
  for (const surface of surfaces) {
    for (const block of [undefined, ...ALIGNMENTS]) {
      if (block) surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      for (const point of pointsOn(surface)) {
        const hit = elementAt(point.x, point.y);
        if (surfaces.some((any) => reaches(hit, any, el))) return { point, surfaces, scrolled: !!block };
        if (block && hit && !contains(hit, surface)) cover ??= hit;
        // A backdrop is drawn by an element that may well be an ancestor.
        else if (block && hit && (is(hit, "dialog") || hasVeil(hit))) cover ??= hit;
      }
    }
    scrollBack();
  }
  if (!cover && surfaces.length > 0 && getComputedStyle(el).pointerEvents === "none")
    throw new Refusal("inert");
  throw coveredBy(cover);
}

/** @type {(el: Element) => boolean} */
const hasVeil = (el) =>
  ["::before", "::after"].some((pseudo) => /absolute|fixed/.test(getComputedStyle(el, pseudo).position));

/**
 * Aims a click. The page may still move before the button goes down, as when hovering opens an
 * overlay, so the press is checked once more as it arrives, and swallowed if it would miss.
 * @param {HTMLElement} el
 */
export function aimClick(el) {
  if (is(el, "input") && el.type === "file") throw new Refusal("upload");
  const { point, surfaces, scrolled } = reach(el);
  guard?.stop.abort();
  /** @type {NonNullable<typeof guard>} */
  const mine = { stop: new AbortController() };
  guard = mine;
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    if (event.type === "pointerdown") {
      const hit = elementAt(point.x, point.y);
      if (!el.isConnected) mine.cover = new Refusal("gone");
      else if (!surfaces.some((surface) => reaches(hit, surface, el))) mine.cover = coveredBy(hit);
    }
    if (!mine.cover || event.type === "click") mine.stop.abort();
    if (!mine.cover) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const view of new Set([window, documentOf(el).defaultView])) {
    for (const type of PRESS_EVENTS)
      view?.addEventListener(type, check, { capture: true, signal: mine.stop.signal });
  }
  return { ...point, scrolled };
}

/** Refuses if the last click was swallowed. */
export function confirmClick() {
  const ended = guard;
  guard = undefined;
  ended?.stop.abort();
  if (ended?.cover) throw ended.cover;
}
