// What a document draws at its present size: lines of text, controls, pictures and backgrounds.

import { childrenOf, isElement, isFrame, isText, parentOf, rectOf, shadowOf } from "../reader/dom.js";
import { Box, Look, reachable } from "./boxes.js";
import { areaOf, heightOf, meet, RectIndex, widthOf } from "./rects.js";

/** @typedef {import("./rects.js").Rect} Rect */

/**
 * One thing that is drawn.
 * @typedef {object} Mark
 * @property {"text" | "control" | "picture" | "background"} kind A text is one line of a text node.
 * @property {Node} node
 * @property {Box} box For a text, that of its parent.
 * @property {import("./boxes.js").Clip | null} clip
 * @property {Rect} whole For a text, the band from its capitals' tops to its baseline.
 * @property {Rect} rect The part that is not cut off.
 */

const MAX_BOXES = 20_000;
const MAX_DEPTH = 400;
const MAX_LINES = 500;
/** Fainter things are hidden on purpose. */
const MIN_OPACITY = 0.05;
const CAPITALS = 0.7;
const MIN_FRAME = { width: 200, height: 150 };

/** @type {(subject: Element) => (el: Element) => boolean} */
const bearsOn = (subject) => {
  const around = new Set();
  for (let at = /** @type {Element | null} */ (subject); at; at = parentOf(at)) around.add(at);
  const place = rectOf(subject);
  return (el) => {
    const rect = rectOf(el);
    // What has no size may still hold something that has.
    return (
      around.has(el) || areaOf(rect) === 0 || meet(rect, place) || Node.prototype.contains.call(subject, el)
    );
  };
};

/** Where a wrapped line that keeps its spaces really ends: those at its end hang out of its block. @param {Box} box */
function hangingLimit(box) {
  const { el, rect } = box.closest((at) => !/^(inline|contents)$/.test(at.look.display)) ?? box;
  return el.scrollWidth <= el.clientWidth + 1 ? rect.right : Number.POSITIVE_INFINITY;
}

export class Scene {
  /** @type {Box[]} */
  boxes = [];
  /** Texts, controls and pictures, even those that are cut off whole. @type {Mark[]} */
  content = [];
  /** All that shows. @type {RectIndex<Mark>} */
  marks = new RectIndex();
  /** The nodes of the content that shows. @type {Set<Node>} */
  shown = new Set();
  /** @type {(Document | ShadowRoot)[]} */
  roots;
  /** Whether the document has more than was measured. */
  partial = false;
  #range = new Range();
  #looks;
  /** @type {(el: Element) => boolean} */
  #matters = () => true;

  /**
   * @param {Document} page
   * @param {WeakMap<Element, Look>} looks The styles that are known to hold still.
   * @param {Element} [subject] Only this, and what may lie behind it, is measured.
   */
  constructor(page, looks = new WeakMap(), subject = undefined) {
    if (subject) this.#matters = bearsOn(subject);
    const root = page.documentElement;
    const scroller = page.scrollingElement ?? root;
    this.page = page;
    this.roots = [page];
    this.#looks = looks;
    /** @type {Rect} */
    this.viewport = {
      left: 0,
      top: 0,
      right: scroller.clientWidth,
      bottom: page.defaultView?.innerHeight ?? 0,
    };
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = scroller;
    this.scroll = { x: scrollLeft, y: scrollTop, width: scrollWidth, height: scrollHeight };
    // The viewport takes its `overflow` from the root or else from the body, which then clips nothing itself.
    this.viewportOwner = getComputedStyle(root).overflow === "visible" ? (page.body ?? root) : root;
    this.#visit(root, null, 0);
  }

  /**
   * @param {HTMLElement} el
   * @param {Box | null} parent
   * @param {number} depth
   */
  #visit(el, parent, depth) {
    if (!this.#matters(el)) return;
    const laidOut = Element.prototype.checkVisibility.call(el, { contentVisibilityAuto: true });
    if (!laidOut && getComputedStyle(el).display !== "contents") return;
    if (this.boxes.length >= MAX_BOXES || depth > MAX_DEPTH) {
      this.partial = true;
      return;
    }
    const look = this.#looks.get(el) ?? new Look(el);
    this.#looks.set(el, look);
    const box = new Box(el, look, parent, this.boxes.length);
    this.boxes.push(box);
    parent?.children.push(box);
    if (parent && el !== this.viewportOwner) box.clipContent();
    const drawn = look.visible && box.opacity >= MIN_OPACITY;
    if (drawn && look.display !== "contents") this.#addBox(box);
    if (look.isPicture || look.isField) return;
    const shadow = shadowOf(el);
    if (shadow) this.roots.push(shadow);
    for (const child of childrenOf(el)) {
      if (isElement(child)) this.#visit(child, box, depth + 1);
      else if (drawn && isText(child)) this.#addText(child, box);
    }
    box.last = this.boxes.length - 1;
  }

  /** @param {Box} box */
  #addBox(box) {
    const { el, look, rect, clip } = box;
    if (widthOf(rect) <= 2 || heightOf(rect) <= 2) return;
    if (look.isControl) this.#add("control", el, box, clip, rect);
    else if (look.isPicture) this.#add("picture", el, box, clip, rect);
    else if (look.background[3] > 0 || look.hasImage) {
      const parts = look.display === "inline" ? el.getClientRects() : [rect];
      for (const { left, top, right, bottom } of parts)
        this.#add("background", el, box, clip, { left, top, right, bottom });
    }
  }

  /**
   * @param {Text} text
   * @param {Box} box
   */
  #addText(text, box) {
    const { data } = text;
    const start = data.search(/\S/);
    if (start < 0) return;
    this.#range.setStart(text, start);
    this.#range.setEnd(text, data.trimEnd().length);
    const lines = this.#range.getClientRects();
    const limit =
      lines.length > 1 && box.look.font.keepsSpaces ? hangingLimit(box) : Number.POSITIVE_INFINITY;
    for (let line = 0; line < Math.min(lines.length, MAX_LINES); line++) {
      const { left, top, height } = lines[line];
      const right = Math.min(lines[line].right, limit);
      // A line's box is as high as the font asks, which may be far more than its letters are.
      const half = (Math.min(box.look.font.size, height) * CAPITALS) / 2;
      const middle = top + height / 2;
      if (right - left > 1 && half > 1)
        this.#add("text", text, box, box.innerClip, {
          left,
          right,
          top: middle - half,
          bottom: middle + half,
        });
    }
  }

  /**
   * @param {Mark["kind"]} kind
   * @param {Node} node
   * @param {Box} box
   * @param {Mark["clip"]} clip
   * @param {Rect} whole
   */
  #add(kind, node, box, clip, whole) {
    const mark = { kind, node, box, clip, whole, rect: reachable(whole, clip) };
    if (kind !== "background") this.content.push(mark);
    if (areaOf(mark.rect) <= 2) return;
    this.marks.add(mark);
    this.shown.add(node);
  }
}

/**
 * The scenes of a document and of the frames of its own origin that are large enough to be a part of it.
 * @param {Document} page
 * @param {WeakMap<Element, Look>} looks
 * @returns {Scene[]}
 */
export function scenesOf(page, looks) {
  if (!page.documentElement) return [];
  const scene = new Scene(page, looks);
  const inner = scene.content.flatMap(({ box: { el }, rect }) => {
    const isLarge = isFrame(el) && widthOf(rect) >= MIN_FRAME.width && heightOf(rect) >= MIN_FRAME.height;
    // A frame has breakpoints of its own, so none of its styles is known to hold.
    return isLarge && el.contentDocument?.body ? scenesOf(el.contentDocument, new WeakMap()) : [];
  });
  return [scene, ...inner];
}
