// Text that cannot be told from what is behind it.

import { matches } from "../reader/dom.js";
import { contrastAt, inkOf } from "./backdrop.js";
import { hexOf } from "./colour.js";
import { isDecoration, isElusive, isWords } from "./intent.js";
import { meet, shareIn } from "./rects.js";

/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./scene.js").Scene} Scene */

const MIN_CONTRAST = 1.5;
/** Letters this large are made faint for ornament. */
const MIN_WATERMARK_SIZE = 48;
/** The thorough look is slow, so it is taken at only so many texts of the same colours. */
const MAX_LOOKS = 12;

/** @type {(contrast: import("./backdrop.js").Contrast) => string} */
const coloursOf = ({ text, background }) => `${hexOf(text)} ${hexOf(background)}`;

/** Whether it is faint on purpose, or cannot be judged. @param {import("./boxes.js").Box} box */
function isExempt(box) {
  const { size, colour } = box.look.font;
  const isWatermark = size >= MIN_WATERMARK_SIZE && box.opacity * colour[3] < 0.5;
  const isDisabled = box.closest(({ el }) => matches(el, ":disabled, [aria-disabled=true], [inert]"));
  return isWatermark || isDisabled || isDecoration(box) || isElusive(box);
}

/**
 * @param {Scene} scene
 * @returns {Generator<Finding>}
 */
export function* findUnreadable(scene) {
  const { scroll, viewport } = scene;
  const page = { left: -scroll.width, top: -scroll.y, right: scroll.width, bottom: scroll.height };
  const judged = new Set();
  /** For each pair of colours, whether each thorough look has borne out the glance. @type {Map<string, boolean[]>} */
  const looks = new Map();
  for (const mark of scene.content) {
    const { kind, box, whole, rect, node } = mark;
    const inSight = meet(rect, box.pin?.look.position === "fixed" ? viewport : page);
    if (!inSight || !inkOf(mark) || judged.has(node) || shareIn(whole, rect) < 0.5) continue;
    const glance = contrastAt(scene, mark, false);
    if (glance.unknown || glance.ratio >= MIN_CONTRAST || (kind === "text" && !isWords(mark))) continue;
    judged.add(node);
    const earlier = looks.get(coloursOf(glance)) ?? [];
    const isSettled = earlier.length >= MAX_LOOKS;
    if ((isSettled && earlier.includes(false)) || isExempt(box)) continue;
    const contrast = isSettled ? glance : contrastAt(scene, mark, true);
    const isUnreadable = !contrast.unknown && contrast.ratio < MIN_CONTRAST;
    if (!isSettled) looks.set(coloursOf(glance), [...earlier, isUnreadable]);
    const severity = 3 + 6 * (MIN_CONTRAST - contrast.ratio);
    if (isUnreadable) yield { relation: "blends", cause: coloursOf(contrast), mark, contrast, severity };
  }
}
