// Texts and controls that are cut off, by a box or by an edge of the screen that cannot be scrolled past.

import { matches } from "../reader/dom.js";
import { hardClips } from "./boxes.js";
import { patternOf } from "./findings.js";
import {
  isAbridged,
  isDecoration,
  isElusive,
  isFolded,
  isMoved,
  isPaged,
  isWords,
  slideOf,
} from "./intent.js";
import { areaOf, EVERYWHERE, excessX, excessY, heightOf, intersection, shareIn, widthOf } from "./rects.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {import("./scene.js").Mark} Mark */
/** @typedef {import("./scene.js").Scene} Scene */

/** A box that is narrower or lower than this has been collapsed to hide what it holds. */
const COLLAPSED = 6;
/** A narrower box that hides whole labels is a rail of icons. */
const MIN_ROW_WIDTH = 120;
const CONTROL_TOLERANCE = 5;

/** Whether the user cannot scroll the page sideways. @type {(scene: Scene) => boolean} */
export const isLockedSideways = (scene) =>
  /hidden|clip/.test(getComputedStyle(scene.viewportOwner).overflowX);

/** The part of the page that scrolling can bring to the screen. @param {Scene} scene */
function reachOf(scene) {
  const { viewport, scroll, page } = scene;
  if (isLockedSideways(scene)) return { ...EVERYWHERE, left: 0, right: viewport.right, top: -scroll.y };
  const rightToLeft = getComputedStyle(page.body ?? page.documentElement).direction === "rtl";
  const edge = rightToLeft ? { right: viewport.right - scroll.x } : { left: -scroll.x };
  return { ...EVERYWHERE, ...edge, top: -scroll.y };
}

/**
 * The screen's edges, less those that a scroller brings its content back across.
 * @param {Rect} screen
 * @param {import("./boxes.js").Clip | null} clip
 */
function unscrolled(screen, clip) {
  let edges = screen;
  for (let at = clip; at; at = at.outer) {
    if (at.x === "scroll") edges = { ...edges, left: EVERYWHERE.left, right: EVERYWHERE.right };
    if (at.y === "scroll") edges = { ...edges, top: EVERYWHERE.top, bottom: EVERYWHERE.bottom };
  }
  return edges;
}

/** Whether a picture is small and in the flow, as a logo is. Large ones often run off the screen by design. */
const isEmblem = (/** @type {Scene} */ { viewport }, /** @type {Mark} */ { box, whole }) =>
  box.look.tag === "img" &&
  widthOf(whole) < viewport.right / 2 &&
  !box.closest((at) => at.isOutOfFlow && !at.pin);

/**
 * How many pixels must be lost before a person notices, sideways and upright.
 * @type {(mark: Mark) => number[]}
 */
export const toleranceOf = ({ kind, whole }) =>
  kind === "text"
    ? [Math.max(3, heightOf(whole) * 0.4), Math.max(2, heightOf(whole) * 0.25)]
    : [CONTROL_TOLERANCE, CONTROL_TOLERANCE];

/**
 * @param {Scene} scene
 * @param {Mark} mark
 * @param {Rect} edges
 * @param {Box | undefined} clipper Absent for the screen.
 * @param {boolean} sideways
 * @returns {Finding | undefined}
 */
function judgeCut(scene, mark, edges, clipper, sideways) {
  if (Math.min(widthOf(edges), heightOf(edges)) < COLLAPSED) return;
  const { box, whole } = mark;
  const outer = clipper ?? scene.boxes[0];
  // A control that is cut off stands for its label.
  const control = mark.kind === "text" ? box.closest((at) => at.look.isControl, outer) : null;
  if (control && Math.max(excessX(control.rect, edges), excessY(control.rect, edges)) > CONTROL_TOLERANCE)
    return;
  const placed = box.closest((at) => at.isOutOfFlow || isMoved(at), outer);
  const gone = areaOf(intersection(whole, edges)) <= 2;
  // The rest of a text that shows in part is missed. What is out of sight as a whole was mostly put there.
  const goneWhole = gone && !(clipper && scene.shown.has(mark.node));
  const indented = Number.parseFloat(box.style.textIndent) !== 0;
  const wrapped = clipper && box.closest((at) => at.look.isControl || at.look.tag === "a", clipper);
  if (goneWhole && (placed || indented || !(sideways || wrapped) || widthOf(edges) < MIN_ROW_WIDTH)) return;
  if (mark.kind === "text" ? !isWords(mark) : mark.kind === "picture" && (gone || !sideways)) return;
  if (isElusive(box) || isAbridged(mark, outer, sideways) || isPaged(box, outer, sideways)) return;
  // A field that has no edges of its own is cut unseen.
  const { background, isField } = box.look;
  if (mark.kind === "control" && background[3] === 0 && box.style.borderStyle === "none" && !gone && isField)
    return;
  const folded = !sideways && (!clipper || isFolded(clipper));
  const inRow = sideways && slideOf(box, outer) !== null;
  return {
    relation: "cut",
    cause: patternOf(
      clipper ?? box.closest((at) => at.parent && excessX(at.parent.rect, edges) <= 1) ?? outer,
    ),
    mark,
    box: clipper?.parent?.parent ? clipper : undefined,
    pixels: sideways ? excessX(whole, edges) : excessY(whole, edges),
    severity:
      (gone ? 4 : 4.5 + 2 * (1 - shareIn(whole, edges))) +
      (box.control ? 1.5 : mark.kind === "picture" ? -2 : 0),
    doubtful: goneWhole || folded || inRow || mark.kind === "picture" || isDecoration(box),
  };
}

/** A button that is an `<input>` cuts off its own label. @type {(mark: Mark) => Finding | undefined} */
const findCutLabel = (mark) => {
  const { box } = mark;
  if (!matches(box.el, "input:is([type=submit], [type=button], [type=reset])") || areaOf(mark.rect) <= 2)
    return;
  const pixels = box.el.scrollWidth - box.el.clientWidth;
  const isHidden =
    box.style.textOverflow !== "clip" || box.style.textIndent !== "0px" || box.look.font.colour[3] === 0;
  if (pixels > box.look.font.size && !isHidden)
    return { relation: "cut", cause: patternOf(box), mark, box, pixels, severity: 6 };
};

/**
 * @param {Scene} scene
 * @returns {Generator<Finding | undefined>}
 */
export function* findClipped(scene) {
  const reach = reachOf(scene);
  for (const mark of scene.content) {
    if (mark.kind === "picture" && !isEmblem(scene, mark)) continue;
    if (mark.box.look.isField) yield findCutLabel(mark);
    /** @type {{ box?: Box, rect: Rect }[]} */
    const clips = hardClips(mark.clip);
    const isFixed = mark.box.pin?.look.position === "fixed";
    clips.push({ rect: unscrolled(isFixed ? scene.viewport : reach, mark.clip) });
    const [x, y] = toleranceOf(mark);
    const cut = clips.find(({ rect }) => excessX(mark.whole, rect) > x || excessY(mark.whole, rect) > y);
    const collapsed = clips.some(({ rect }) => Math.min(widthOf(rect), heightOf(rect)) < COLLAPSED);
    // A box crops a picture by design.
    if (mark.kind === "picture" && cut?.box && widthOf(cut.rect) < scene.viewport.right) continue;
    if (cut && !collapsed) yield judgeCut(scene, mark, cut.rect, cut.box, excessY(mark.whole, cut.rect) <= y);
  }
}
