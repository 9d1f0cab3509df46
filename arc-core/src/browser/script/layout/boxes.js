// An element as it is laid out at one moment, and what clips it.

import { matches, rectOf, tagOf, words } from "../reader/dom.js";
import { parseColour } from "./colour.js";
import { areaOf, EVERYWHERE, intersection, NOWHERE, plain } from "./rects.js";

/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {"visible" | "hidden" | "scroll"} Overflow */

/**
 * One link in the chain of what clips a box, from the inside out.
 * @typedef {{ box: Box, rect: Rect, x: Overflow, y: Overflow, outer: Clip | null }} Clip
 */

const PICTURES = words("img svg canvas video iframe frame embed object");
const FIELDS = words("input select textarea progress meter audio");
const CONTROL_ROLES = "button checkbox radio switch tab combobox textbox searchbox slider".split(" ");
const CONTROL = `button, input, select, textarea, ${CONTROL_ROLES.map((role) => `[role=${role}]`).join()}`;
/** @type {Record<string, Overflow>} */
const OVERFLOWS = { visible: "visible", hidden: "hidden", clip: "hidden", auto: "scroll", scroll: "scroll" };

/** The styles that are needed of every element. Reading them is most of a measurement's time. */
export class Look {
  /** @param {HTMLElement} el */
  constructor(el) {
    const style = getComputedStyle(el);
    this.style = style;
    this.tag = tagOf(el);
    this.display = style.display;
    this.position = this.display === "contents" ? "static" : style.position;
    this.overflow = style.overflow;
    this.opacity = Number(style.opacity);
    this.visible = style.visibility === "visible";
    this.background = parseColour(style.backgroundColor);
    this.hasImage = style.backgroundImage !== "none";
    this.isPicture = PICTURES.has(this.tag);
    this.isField = FIELDS.has(this.tag);
    const looksLikeButton = this.tag === "a" && this.background[3] > 0.5 && this.display !== "inline";
    this.isControl = looksLikeButton || matches(el, CONTROL);
  }

  /** @type {{ size: number, colour: import("./colour.js").Colour, keepsSpaces: boolean } | undefined} */
  #font;

  get font() {
    this.#font ??= {
      size: Number.parseFloat(this.style.fontSize),
      colour: parseColour(this.style.webkitTextFillColor),
      keepsSpaces: this.style.whiteSpaceCollapse === "preserve",
    };
    return this.#font;
  }
}

export class Box {
  /** @type {Box[]} */
  children = [];

  /**
   * @param {HTMLElement} el
   * @param {Look} look
   * @param {Box | null} parent
   * @param {number} order Its place among the document's boxes.
   */
  constructor(el, look, parent, order) {
    this.el = el;
    this.look = look;
    this.style = look.style;
    this.parent = parent;
    this.order = order;
    /** The order of the last box in it. */
    this.last = order;
    /** @type {Rect} */
    this.rect = look.display === "contents" && parent ? parent.rect : plain(rectOf(el));
    this.isOutOfFlow = look.position === "absolute" || look.position === "fixed";
    this.isTopLayer = this.isOutOfFlow && matches(el, ":modal, :popover-open");
    /** @type {number} */
    this.opacity = look.opacity * (this.isTopLayer ? 1 : (parent?.opacity ?? 1));
    /** The box that it is placed in, or `null` for the viewport. @type {Box | null} */
    this.container = this.isOutOfFlow ? containerOf(this) : parent;
    /** @type {Clip | null} */
    this.clip = this.container?.innerClip ?? null;
    /** What clips its content. @type {Clip | null} */
    this.innerClip = this.clip;
    const pinned = look.position === "sticky" || (look.position === "fixed" && !this.container);
    /** The fixed or sticky box that it moves with. @type {Box | null} */
    this.pin = pinned ? this : (this.container?.pin ?? null);
    /** The control that it is a part of. @type {Box | null} */
    this.control = look.isControl ? this : (parent?.control ?? null);
  }

  /** Whether the other box is this one or lies in it. @param {Box} other */
  holds(other) {
    return other.order >= this.order && other.order <= this.last;
  }

  /**
   * Itself or its nearest ancestor that passes the test, short of those that hold `outside`.
   * @param {(box: Box) => unknown} test
   * @param {Box} [outside]
   * @returns {Box | null}
   */
  closest(test, outside) {
    for (let at = /** @type {Box | null} */ (this); at && !(outside && at.holds(outside)); at = at.parent)
      if (test(at)) return at;
    return null;
  }

  /** Adds its own `overflow` to what clips its content. */
  clipContent() {
    const { overflow, display, isPicture, isField } = this.look;
    if (overflow === "visible" || isPicture || isField || /^(inline|contents|table-row.*)$/.test(display))
      return;
    const [across, down = across] = overflow.split(" ").map((value) => OVERFLOWS[value] ?? "scroll");
    // A box that could scroll, and has nothing to scroll to, only clips.
    const x = across === "scroll" && this.el.scrollWidth <= this.el.clientWidth ? "hidden" : across;
    const y = down === "scroll" && this.el.scrollHeight <= this.el.clientHeight ? "hidden" : down;
    const border = (/** @type {string} */ side) =>
      Number.parseFloat(this.style.getPropertyValue(`border-${side}-width`));
    const { left, top, right, bottom } = this.rect;
    const rect = { ...EVERYWHERE };
    if (x !== "visible") [rect.left, rect.right] = [left + border("left"), right - border("right")];
    if (y !== "visible") [rect.top, rect.bottom] = [top + border("top"), bottom - border("bottom")];
    this.innerClip = { box: this, rect, x, y, outer: this.clip };
  }
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
export const isTransformed = (style) =>
  style.transform !== "none" ||
  style.translate !== "none" ||
  style.scale !== "none" ||
  style.rotate !== "none";

/** Whether even fixed boxes are placed in it. @type {(style: CSSStyleDeclaration) => boolean} */
export const containsFixed = (style) =>
  isTransformed(style) ||
  style.filter !== "none" ||
  style.backdropFilter !== "none" ||
  style.perspective !== "none" ||
  /paint|layout|strict|content/.test(style.contain) ||
  /transform|filter/.test(style.willChange);

/** @param {Box} box */
function containerOf({ parent, look, isTopLayer }) {
  if (isTopLayer || !parent) return null;
  const absolute = look.position === "absolute";
  return parent.closest((at) => (absolute && at.look.position !== "static") || containsFixed(at.style));
}

/**
 * The part of a rectangle that shows now.
 * @param {Rect} rect
 * @param {Clip | null} clip
 */
export function showing(rect, clip) {
  let part = rect;
  for (let at = clip; at; at = at.outer) part = intersection(part, at.rect);
  return part;
}

/**
 * The clips that scrolling cannot bring their content out of, each with only the edges that count.
 * @param {Clip | null} clip
 * @returns {{ box: Box, rect: Rect }[]}
 */
export function hardClips(clip) {
  const hard = [];
  let [scrollsX, scrollsY] = [false, false];
  for (let at = clip; at && !(scrollsX && scrollsY); at = at.outer) {
    // Nothing shows in a scroller that is itself out of reach.
    const scrolls = at.x === "scroll" || at.y === "scroll";
    if (scrolls && areaOf(reachable(at.box.rect, at.outer)) === 0) return [{ box: at.box, rect: NOWHERE }];
    scrollsX ||= at.x === "scroll";
    scrollsY ||= at.y === "scroll";
    const rect = { ...at.rect };
    if (scrollsX) [rect.left, rect.right] = [EVERYWHERE.left, EVERYWHERE.right];
    if (scrollsY) [rect.top, rect.bottom] = [EVERYWHERE.top, EVERYWHERE.bottom];
    hard.push({ box: at.box, rect });
  }
  return hard;
}

/**
 * The part of a rectangle that shows, now or after scrolling.
 * @type {(rect: Rect, clip: Clip | null) => Rect}
 */
export const reachable = (rect, clip) =>
  clip ? hardClips(clip).reduce((part, hard) => intersection(part, hard.rect), rect) : rect;

/** The nearest box that scrolls what a clip holds. @param {Clip | null} clip */
export function scrollerOf(clip) {
  for (let at = clip; at; at = at.outer) if (at.x === "scroll" || at.y === "scroll") return at.box;
  return null;
}
