// Content that leaves its box, or that makes the page scroll sideways.

import { matches } from "../reader/dom.js";
import { groundOf } from "./backdrop.js";
import { reachable, scrollerOf } from "./boxes.js";
import { isLockedSideways, toleranceOf } from "./clipping.js";
import { hexOf, over, parseColour } from "./colour.js";
import { patternOf } from "./findings.js";
import { isElusive, isMoved, isWords } from "./intent.js";
import { areaOf, excessX, excessY, heightOf, meet, shareIn, widthOf } from "./rects.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./scene.js").Mark} Mark */
/** @typedef {import("./scene.js").Scene} Scene */

/** A page that scrolls sideways by less, with nothing there to read, looks whole. */
const MIN_EMPTY_SCROLL = 20;
const MIN_SCROLL = 4;
const WEIGHTS = { control: 1.5, text: 1, picture: 0, background: 0 };

/**
 * Whether a person can see where a box ends on one side.
 * @param {Box} box
 * @param {string} side
 */
function hasEdge({ look, style, parent }, side) {
  const border = (/** @type {string} */ part) => style.getPropertyValue(`border-${side}-${part}`);
  if (Number.parseFloat(border("width")) > 0 && parseColour(border("color"))[3] > 0.05) return true;
  if (/[1-9][\d.]*px/.test(style.boxShadow) || style.backgroundImage.includes("gradient")) return true;
  const behind = parent?.closest((at) => at.look.background[3] === 1)?.look.background ?? [255, 255, 255, 1];
  return hexOf(over(look.background, behind)) !== hexOf(behind);
}

/**
 * The nearest box with a visible edge that a mark sticks out of.
 * @param {Scene} scene
 * @param {Mark} mark
 * @returns {Finding | undefined}
 */
function findSpill(scene, mark) {
  const { rect, kind } = mark;
  const [x, y] = toleranceOf(mark);
  if (kind !== "text" && mark.box.isOutOfFlow) return;
  for (let box = kind === "text" ? mark.box : mark.box.parent; box?.parent; box = box.parent) {
    if (box === groundOf(scene) || box.innerClip !== box.clip) return;
    const [dx, dy] = [excessX(rect, box.rect), excessY(rect, box.rect)];
    if ((dx > x || dy > y) && !/^(inline|contents|table-row.*)$/.test(box.look.display)) {
      const sides = dx > x ? ["left", "right"] : ["top", "bottom"];
      const side = sides[(dx > x ? rect.left < box.rect.left : rect.top < box.rect.top) ? 0 : 1];
      if (Math.min(widthOf(box.rect), heightOf(box.rect)) > 4 && hasEdge(box, side)) {
        const far = dx > widthOf(rect) + scene.viewport.right;
        if (far || (kind === "text" && !isWords(mark)) || isElusive(mark.box)) return;
        const designed = kind === "picture" || mark.box.closest(isMoved, box) !== null;
        const floated = dx <= x && mark.box.closest((at) => at.style.float !== "none", box) !== null;
        return {
          relation: "leaves",
          cause: patternOf(box),
          mark,
          box,
          pixels: Math.max(dx, dy),
          severity: 2 + Math.min(2, Math.max(dx, dy) / 20) + (meet(rect, box.rect) ? 0.5 : 0),
          doubtful: designed || floated,
        };
      }
    }
    if (box.isOutOfFlow) return;
  }
}

/**
 * What lies beyond the screen's side, when the page scrolls that way.
 * @param {Scene} scene
 * @returns {Generator<Finding>}
 */
function* findTooWide(scene) {
  const { viewport, scroll, content, boxes } = scene;
  const room = scroll.width - viewport.right;
  if (room <= 1 || isLockedSideways(scene)) return;
  const screen = { ...viewport, left: -scroll.x, right: viewport.right - scroll.x };
  const rightToLeft = getComputedStyle(scene.page.body ?? boxes[0].el).direction === "rtl";
  const beyond = (/** @type {import("./rects.js").Rect} */ rect) =>
    rightToLeft ? screen.left - rect.left : rect.right - screen.right;
  const scrollsWithPage = (/** @type {Box} */ box) => box.pin?.look.position !== "fixed";
  /** @type {(mark: Mark, pixels: number, severity: number) => Finding} */
  const finding = (mark, pixels, severity) => {
    let culprit = mark.box;
    for (let at = mark.box.parent; at; at = at.parent) if (beyond(at.rect) > 1) culprit = at;
    // Boxes that stick out of one parent, such as the items of a row, do so for one reason.
    const { parent } = culprit;
    const inRow =
      parent?.parent?.parent &&
      (widthOf(culprit.rect) <= widthOf(parent.rect) || parent.look.display.endsWith("flex"));
    const cause = `screen ${patternOf(inRow && culprit.parent && beyond(culprit.rect) > 1 ? culprit.parent : culprit)}`;
    const box = culprit === mark.box ? undefined : culprit;
    return { relation: "widens", cause, mark, box, pixels: Math.min(pixels, room), severity };
  };
  let found = false;
  for (const mark of content) {
    const scroller = scrollerOf(mark.clip);
    const pixels = Math.min(beyond(mark.rect), scroller ? beyond(scroller.rect) : room);
    if (pixels <= MIN_SCROLL || areaOf(mark.rect) <= 2 || !scrollsWithPage(mark.box)) continue;
    found = true;
    yield finding(mark, pixels, 3 + WEIGHTS[mark.kind] + Math.min(2, pixels / 50));
  }
  if (found || room < MIN_EMPTY_SCROLL) return;
  const box = boxes.find(
    (each) =>
      scrollsWithPage(each) && !scrollerOf(each.clip) && beyond(reachable(each.rect, each.clip)) >= room - 1,
  );
  if (!box) return;
  const rect = box.rect;
  const whole = finding({ kind: "background", node: box.el, box, clip: null, whole: rect, rect }, room, 2);
  // A bare box is in no tree, so it is told by what it holds.
  const held = content.find(
    (mark) => box.holds(mark.box) && mark.kind !== "picture" && areaOf(mark.rect) > 2,
  );
  yield held ? { ...whole, relation: "stretches", mark: held, box: whole.box ?? box } : whole;
}

/**
 * The same for an application in which one large box scrolls in place of the page.
 * @param {Scene} scene
 * @returns {Generator<Finding>}
 */
function* findTooWideForPane({ viewport, scroll, boxes, content }) {
  const isPane = (/** @type {Box} */ box) =>
    box.innerClip?.box === box &&
    box.innerClip.x === "scroll" &&
    shareIn(viewport, box.rect) > 0.5 &&
    matches(box.el, "body, main, :has(main, h1)");
  const pane = scroll.height <= viewport.bottom + 1 ? boxes.find(isPane) : undefined;
  if (!pane) return;
  for (const mark of content) {
    if (scrollerOf(mark.clip) !== pane || areaOf(mark.rect) <= 2) continue;
    const { scrollLeft } = pane.el;
    const pixels = excessX(
      { ...mark.rect, left: mark.rect.left + scrollLeft, right: mark.rect.right + scrollLeft },
      pane.rect,
    );
    if (pixels <= MIN_SCROLL || isElusive(mark.box)) continue;
    const severity = 3 + WEIGHTS[mark.kind] + Math.min(2, pixels / 50);
    // A board or a timeline scrolls sideways at every width.
    yield {
      relation: "leaves",
      cause: `pane ${patternOf(pane)}`,
      mark,
      box: pane,
      pixels,
      severity,
      doubtful: true,
    };
  }
}

/**
 * @param {Scene} scene
 * @returns {Generator<Finding | undefined>}
 */
export function* findOverflow(scene) {
  yield* findTooWide(scene);
  yield* findTooWideForPane(scene);
  for (const mark of scene.content) if (areaOf(mark.rect) > 2) yield findSpill(scene, mark);
}
