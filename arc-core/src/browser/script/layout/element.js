// One element's place, styles and contrast.

import {
  boxOf,
  childrenOf,
  contains,
  documentOf,
  isElement,
  isText,
  matches,
  parentOf,
  rectOf,
} from "../reader/dom.js";
import { meantText, unchanged } from "../reader/handles.js";
import { contrastAt, inkOf, shownContrast } from "./backdrop.js";
import { faded } from "./colour.js";
import { selectorOf } from "./findings.js";
import { frameOf, placeOfParts } from "./place.js";
import { areaOf, heightOf, plain, union, widthOf } from "./rects.js";
import { Scene } from "./scene.js";

/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {import("./scene.js").Mark} Mark */

const USUAL_STYLES = `display position color background-color font-family font-size font-weight line-height
  margin padding border border-radius overflow opacity z-index`.split(/\s+/);
/** Styles that are worth a line only where they are set, with what they are otherwise. */
const UNUSUAL_STYLES = {
  "background-image": "none",
  "box-shadow": "none",
  transform: "none",
  "max-width": "none",
  "white-space": "normal",
  "text-overflow": "clip",
  "text-align": "start",
  "text-transform": "none",
  "flex-direction": "row",
  "flex-wrap": "nowrap",
  "justify-content": "normal",
  "align-items": "normal",
  "grid-template-columns": "none",
  gap: "normal",
  "pointer-events": "auto",
  visibility: "visible",
};
const MAX_JUDGED_LINES = 60;

/** The first of the names that is no property, and those that are. @param {string[]} names */
export function unknownStyle(names) {
  const name = names.find((each) => !/^[-\w\u0080-\uffff]+$/.test(each) || !CSS.supports(each, "initial"));
  if (name === undefined) return undefined;
  const shorthands = Object.keys(new Image().style).map((key) => key.replace(/[A-Z]/g, "-$&").toLowerCase());
  return { name, known: shorthands.filter((each) => CSS.supports(each, "initial")) };
}

/**
 * @param {Element} el
 * @param {string[]} asked
 */
function stylesOf(el, asked) {
  const style = getComputedStyle(el);
  const set = Object.entries(UNUSUAL_STYLES).filter(
    ([name, usual]) => style.getPropertyValue(name) !== usual,
  );
  const names = asked.length > 0 ? new Set(asked) : [...USUAL_STYLES, ...set.map(([name]) => name)];
  // A shorthand has no value where its parts differ, as when only one side has a border.
  const sides = ["top", "right", "bottom", "left"].map((side) => `border-${side}`);
  const drawn = sides.filter((side) => !style.getPropertyValue(side).startsWith("0px"));
  const spelt = (/** @type {string} */ name) =>
    name === "border" && !style.border ? [...(asked.length > 0 ? [name] : []), ...drawn] : [name];
  return [...new Set([...names].flatMap(spelt))].map((name) => [name, style.getPropertyValue(name)]);
}

/** @type {(node: Node) => boolean} */
const endsRun = (node) =>
  isElement(node) &&
  (getComputedStyle(node).display !== "inline" || matches(node, "a, br, img, svg, [role]"));

/**
 * The nodes of the run of text that starts at this one, and whether its parent holds just those.
 * @param {Element} el
 * @param {Text} first
 */
function runOf(el, first) {
  const says = (/** @type {Node} */ node) => isElement(node) || (isText(node) && node.data.trim() !== "");
  /** @type {Node[]} */
  const nodes = [];
  // A run goes on past the end of the inline element in which it starts.
  for (
    let at = /** @type {Node} */ (first), parent = parentOf(at);
    parent;
    at = parent, parent = parentOf(at)
  ) {
    const siblings = childrenOf(parent).filter(says);
    const rest = siblings.slice(siblings.indexOf(at) + (at === first ? 0 : 1));
    const end = rest.findIndex(endsRun);
    nodes.push(...(end < 0 ? rest : rest.slice(0, end)));
    if (end >= 0 || endsRun(parent)) break;
  }
  const own = childrenOf(el).filter(says);
  return { nodes, isAll: own.length === nodes.length && own[0] === first && own.at(-1) === nodes.at(-1) };
}

/** @type {(el: Element, nodes: Node[]) => Rect[]} */
const linesOf = (el, nodes) =>
  nodes.flatMap((node) => {
    const range = documentOf(el).createRange();
    range.selectNodeContents(node);
    return [...range.getClientRects()].map((line) => plain(boxOf(el, line))).filter(areaOf);
  });

/**
 * The lowest contrast that styles can tell, and a line to look at in a screenshot if they cannot tell all.
 * @param {HTMLElement} el
 * @param {Node[]} nodes
 * @param {Text | undefined} text
 */
function contrastIn(el, nodes, text) {
  const scene = new Scene(
    documentOf(el),
    undefined,
    nodes.every((node) => contains(el, node)) ? el : (parentOf(el) ?? el),
  );
  const isOwn = (/** @type {Mark} */ { node }) => nodes.some((own) => own === node || contains(own, node));
  const judged = scene.content
    .filter((mark) => areaOf(mark.rect) > 2 && inkOf(mark) && isOwn(mark))
    .slice(0, MAX_JUDGED_LINES)
    .map((mark) => ({ mark, contrast: contrastAt(scene, mark, true) }));
  const [lowest] = judged
    .filter(({ contrast }) => !contrast.unknown)
    .sort((a, b) => a.contrast.ratio - b.contrast.ratio);
  const pictured = judged.find(({ contrast }) => contrast.unknown && !contrast.recoloured)?.mark;
  return {
    contrast: lowest && shownContrast(lowest.contrast),
    sample: pictured && sampleOf(el, pictured, text),
  };
}

/**
 * @param {HTMLElement} el
 * @param {Mark} mark
 * @param {Text | undefined} text A screenshot of a text shows only its first line.
 */
function sampleOf(el, mark, text) {
  const range = documentOf(el).createRange();
  range.selectNodeContents(text ?? el);
  const shot = text ? (range.getClientRects()[0] ?? rectOf(el)) : rectOf(el);
  // Above and below its letters, a line is nearly all background.
  const margin = mark.kind === "text" ? heightOf(mark.whole) * 0.3 : 0;
  const { left, top, right, bottom } = mark.rect;
  return {
    colour: faded(inkOf(mark) ?? mark.box.look.font.colour, mark.box.opacity),
    size: [widthOf(shot), heightOf(shot)],
    line: [left - shot.left, top - margin - shot.top, right - shot.left, bottom + margin - shot.top],
  };
}

/**
 * @param {number} handle
 * @param {string[]} styles
 */
export function inspectElement(handle, styles) {
  const el = unchanged(handle);
  const text = meantText.get(el);
  const { nodes, isAll } = text ? runOf(el, text) : { nodes: [el], isAll: true };
  const own = [...el.getClientRects()].map((rect) => plain(boxOf(el, rect))).filter(areaOf);
  const lines = text || own.length === 0 ? linesOf(el, nodes) : [];
  const [ofBox, ofLines] = [placeOfParts(el, own, false), placeOfParts(el, lines, true)];
  const hasBox = isAll && own.length > 0;
  // A box that is whole may still cut its text, and one that is cut may leave its text whole.
  const place = hasBox && (lines.length === 0 || ofBox.visible <= ofLines.visible) ? ofBox : ofLines;
  if (!hasBox && lines.length > 0) place.whole = frameOf(lines.reduce(union));
  return { selector: selectorOf(el), place, styles: stylesOf(el, styles), ...contrastIn(el, nodes, text) };
}
