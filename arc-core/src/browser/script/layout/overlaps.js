// Texts and controls that collide, or that something covers.

import { attr, is, isText, matches } from "../reader/dom.js";
import { scrollerOf, showing } from "./boxes.js";
import { patternOf } from "./findings.js";
import { isBar, isDecoration, isElusive, isInBadge, isInPopup, isStandIn, isWords } from "./intent.js";
import { areaOf, heightOf, intersection, lowered, middleOf, shareIn, widthOf } from "./rects.js";
import { compareDepth } from "./stacking.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {import("./scene.js").Mark} Mark */
/** @typedef {import("./scene.js").Scene} Scene */

const OPAQUE = 0.7;
const SAMPLE_SIDE = 16;
const LETTER_AREA = 100;
/** Nothing can be used through so low a gap between a fixed box and the screen's edge. */
const MAX_GAP = 24;
/** A bar that says this much beside its controls is a notice. */
const MIN_NOTICE_CHARS = 12;
/** A heap of things in one place is one fault, and comparing them all would take minutes. */
const MAX_NEIGHBOURS = 24;

/**
 * How much of a part of an image is painted. `undefined` if its pixels cannot be read.
 * @param {HTMLImageElement} image
 * @param {Rect} whole
 * @param {Rect} part
 */
function paintedShare(image, whole, part) {
  const canvas = new OffscreenCanvas(SAMPLE_SIDE, SAMPLE_SIDE).getContext("2d", { willReadFrequently: true });
  if (!canvas || image.naturalWidth === 0) return 0;
  canvas.scale(SAMPLE_SIDE / widthOf(part), SAMPLE_SIDE / heightOf(part));
  try {
    canvas.drawImage(image, whole.left - part.left, whole.top - part.top, widthOf(whole), heightOf(whole));
    const { data } = canvas.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    return (
      data.reduce((sum, value, index) => sum + (index % 4 === 3 ? value : 0), 0) / 255 / SAMPLE_SIDE ** 2
    );
  } catch {
    return undefined;
  }
}

/**
 * Whether a mark hides what is under this part of it.
 * @param {Mark} mark
 * @param {Rect} part
 * @returns {"yes" | "perhaps" | "no"}
 */
function hides({ kind, box, whole }, part) {
  if (kind === "text" || box.opacity < OPAQUE || box.style.mixBlendMode !== "normal") return "no";
  if (box.look.background[3] * box.opacity >= OPAQUE) return "yes";
  if (is(box.el, "img")) {
    const share = paintedShare(box.el, whole, part);
    return share === undefined ? "perhaps" : share > 0.3 || share * areaOf(part) > LETTER_AREA ? "yes" : "no";
  }
  if (/^(video|iframe)$/.test(box.look.tag)) return "perhaps";
  const { backgroundImage } = box.style;
  return /gradient/.test(backgroundImage) && !/rgba|\/|url/.test(backgroundImage) ? "yes" : "no";
}

/**
 * How far down a mark is when it has been scrolled as clear of a pinned box as it can be.
 * `null` if scrolling frees it.
 * @param {Scene} scene
 * @param {Box} pin
 */
function bestShift({ viewport, scroll }, pin) {
  const room = Math.max(0, scroll.height - viewport.bottom);
  // A sticky header covers what has been scrolled under it, and else only what it should not.
  if (pin.look.position === "sticky")
    return scroll.y === 0 && pin.rect.top <= 1 && !pin.closest(({ el }) => el.scrollTop > 0) ? 0 : null;
  if (pin.rect.top <= MAX_GAP || room === 0) return scroll.y;
  return pin.rect.bottom >= viewport.bottom - MAX_GAP ? scroll.y - room : null;
}

/**
 * The part of `mark` that `other` shares, unless scrolling parts them.
 * @param {Mark} mark
 * @param {Mark} other
 * @param {number} shift
 */
function sharedPart(mark, other, shift) {
  const scroller = scrollerOf(mark.clip);
  if (scroller === scrollerOf(other.clip)) return intersection(lowered(mark.rect, shift), other.rect);
  const part = intersection(lowered(showing(mark.rect, mark.clip), shift), showing(other.rect, other.clip));
  if (!scroller || scroller.holds(other.box)) return part;
  const { scrollTop, scrollHeight, clientHeight } = scroller.el;
  const atTop = scrollTop === 0 && other.rect.top <= scroller.rect.top + 1;
  return atTop || scrollHeight <= clientHeight + 1 ? part : null;
}

/** Whether a bar has something to say and something to answer with. @type {(scene: Scene, bar: Box) => boolean} */
const isNotice = (scene, bar) => {
  const marks = scene.marks.at(bar.rect).filter(({ box }) => bar.holds(box));
  const operates = (/** @type {Mark} */ { box }) =>
    box.closest((at) => at.look.isControl || at.look.tag === "a");
  const says = (/** @type {Mark} */ mark) =>
    isText(mark.node) && !operates(mark) && mark.node.data.trim().length >= MIN_NOTICE_CHARS;
  return !matches(bar.el, "footer, nav") && marks.some(operates) && marks.some(says);
};

/** The outermost ancestor that does not hold the other box. @type {(box: Box, other: Box) => Box} */
const branchOf = (box, other) => box.closest((at) => at.parent?.holds(other), other) ?? box;

/**
 * The layer around the lower box that one around the upper box lies exactly on, as a slide or a veil does.
 * @param {Box} upper
 * @param {Box} lower
 */
function layerUnder(upper, lower) {
  for (let layer = /** @type {Box | null} */ (upper); layer && !layer.holds(lower); layer = layer.parent) {
    const { rect } = layer;
    const isSame = (/** @type {Box} */ at) =>
      !at.control && shareIn(at.rect, rect) > 0.9 && shareIn(rect, at.rect) > 0.8;
    const under = isPlaced(layer) ? lower.closest(isSame) : null;
    if (under) return under;
  }
  return null;
}

/** @type {(box: Box) => boolean} */
const isPlaced = (box) => box.isOutOfFlow || !!box.parent?.look.display.includes("grid");

/** Whether it is a label, an icon or a button that has been put in a field. @type {(inner: Mark, field: Mark) => boolean} */
const adorns = (inner, field) => {
  const { el } = field.box;
  const names = attr(el, "aria-labelledby")?.split(" ") ?? [];
  const floats = (/** @type {Box} */ at) =>
    at.isOutOfFlow && (at.look.tag === "label" || names.includes(at.el.id));
  return (
    field.kind === "control" &&
    matches(el, "input, textarea, select, [role=combobox], [role=textbox], [role=slider]") &&
    (shareIn(inner.rect, field.rect) > 0.8 || inner.box.closest(floats) !== null)
  );
};

/**
 * Whether an opaque layer between the two hides the lower one, or a backdrop dims it.
 * @param {Scene} scene
 * @param {Mark} upper
 * @param {Mark} lower
 * @param {Rect} part
 */
function isScreened(scene, upper, lower, part) {
  return scene.marks.at(middleOf(part)).some((mark) => {
    if (mark === upper || mark === lower || mark.kind === "text" || mark.box.holds(lower.box)) return false;
    const isBackdrop = mark.box.look.position === "fixed" && shareIn(scene.viewport, mark.rect) > 0.9;
    return (
      compareDepth(mark, lower) > 0 &&
      (isBackdrop || (compareDepth(upper, mark) > 0 && hides(mark, part) === "yes"))
    );
  });
}

/**
 * How sure it is that the pair looks broken, if the page did not mean it.
 * @param {Mark} mark A text or a control.
 * @param {Mark} other
 * @param {Rect} part
 * @param {boolean} under Whether `mark` is the lower one.
 * @returns {"yes" | "perhaps" | "no"}
 */
function harms(mark, other, part, under) {
  if (adorns(mark, other) || adorns(other, mark)) return "no";
  if (mark.kind === "control") {
    if (!under || other.kind === "text" || isStandIn(mark.box)) return "no";
    const share = areaOf(part) / areaOf(mark.rect);
    if (other.kind !== "control") return share > 0.25 ? hides(other, part) : "no";
    // A button in the corner of a card that is itself a button.
    if (shareIn(other.rect, mark.rect) > 0.95 && share < 0.5) return "no";
    return hides(other, part) === "yes" ? "yes" : share > 0.25 ? "perhaps" : "no";
  }
  if (other.kind === "text") {
    const [one, two] = [mark.node, other.node].map((node) => (isText(node) ? node.data.trim() : ""));
    // A line that ends in an ellipsis has two rectangles, and a text may be drawn twice for an effect.
    const isEcho =
      one === two && Math.max(shareIn(mark.rect, other.rect), shareIn(other.rect, mark.rect)) > 0.9;
    const faint = [mark, other].some(({ box }) => box.opacity * box.look.font.colour[3] < 0.3);
    if (!under || isEcho || faint || !isWords(other)) return "no";
    return isDecoration(mark.box) !== isDecoration(other.box) ? "perhaps" : "yes";
  }
  if (under) return hides(other, part);
  // Text is often laid over a picture, but seldom over its edge.
  const straddles = shareIn(mark.rect, other.rect) < 0.9;
  if (other.kind === "control") return straddles ? "yes" : "perhaps";
  return other.kind === "picture" && straddles && hides(other, part) === "yes" ? "perhaps" : "no";
}

/**
 * @param {Scene} scene
 * @param {Mark} mark A text or a control.
 * @param {Mark} other
 * @param {number} shift
 * @returns {Finding | undefined}
 */
function judgePair(scene, mark, other, shift) {
  const part = sharedPart(mark, other, shift);
  if (!part) return;
  const letter = Math.min(...[mark, other].map((each) => (each.kind === "text" ? heightOf(each.whole) : 12)));
  if (widthOf(part) < Math.max(3, letter * 0.4) || heightOf(part) < Math.max(2, letter * 0.3)) return;
  if (mark.kind === "text" && !isWords(mark)) return;
  const under = compareDepth(mark, other) <= 0;
  if (!under && other.kind === "background") return;
  const [upper, lower] = under ? [other, mark] : [mark, other];
  if (isInPopup(scene, upper.box, lower.box) || isInBadge(upper.box, lower.box)) return;
  const verdict = harms(mark, other, part, under);
  if (verdict === "no" || isElusive(mark.box) || isElusive(other.box)) return;
  const veiled = other.kind !== "text" && under ? layerUnder(upper.box, lower.box) : null;
  if (veiled && (isPlaced(veiled) || !veiled.holds(upper.box) || veiled.children.every(isPlaced))) return;
  if (shift === 0 && isScreened(scene, upper, lower, part)) return;
  const pin = other.box.pin !== mark.box.pin ? other.box.pin : null;
  const blocks = mark.kind === "control" && areaOf(part) > areaOf(mark.rect) / 2;
  // A floating button is expected to be in the way of a text, and a notice goes when it is answered.
  const lasts = !pin || pin.rect.top <= 1 || blocks || (isBar(scene, pin) && !isNotice(scene, pin));
  if (pin && !lasts && !isBar(scene, pin)) return;
  const branches = [branchOf(mark.box, other.box), branchOf(other.box, mark.box)];
  const floating = under ? upper.box.closest((at) => at.isOutOfFlow, lower.box) : null;
  const cover = pin ?? floating;
  return {
    relation: under && other.kind !== "text" ? "covered" : "collides",
    cause: cover ? patternOf(cover) : branches.map(patternOf).sort().join(" "),
    mark,
    other,
    box: other.kind === "background" ? (cover ?? undefined) : undefined,
    severity: (under ? 5 : 3) + 3 * (areaOf(part) / areaOf(mark.rect)) + (mark.box.control ? 1 : 0),
    doubtful: verdict === "perhaps" || !lasts || veiled !== null,
  };
}

/**
 * @param {Scene} scene
 * @returns {Generator<Finding | undefined>}
 */
export function* findOverlaps(scene) {
  const shifts = new Set([0]);
  for (const box of scene.boxes) if (box.pin === box) shifts.add(bestShift(scene, box) ?? 0);
  for (const mark of scene.content) {
    if (mark.kind === "picture" || areaOf(mark.rect) <= 2) continue;
    for (const shift of mark.box.pin ? [0] : shifts) {
      let judged = 0;
      for (const other of scene.marks.at(lowered(mark.rect, shift))) {
        if (other === mark || (other.kind !== "text" && other.box.holds(mark.box))) continue;
        if (mark.kind === "control" && mark.box.holds(other.box)) continue;
        const { pin } = other.box;
        const due = pin === mark.box.pin ? 0 : pin && !mark.box.pin ? bestShift(scene, pin) : null;
        const bothFixed = [pin, mark.box.pin].every((each) => each?.look.position === "fixed");
        if ((bothFixed ? 0 : due) === shift && judged++ < MAX_NEIGHBOURS)
          yield judgePair(scene, mark, other, shift);
      }
    }
  }
}
