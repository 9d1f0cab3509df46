// A fault as it crosses to the host, which names its elements from the tree.

import { childrenOf, is, isElement, isText, squeeze } from "../reader/dom.js";
import { idOf } from "../reader/records.js";
import { shownContrast } from "./backdrop.js";
import { selectorOf } from "./findings.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./scene.js").Mark} Mark */

/** The host masks a text before it cuts it, so it gets far more than it shows. */
const MAX_TEXT = 2000;
const MAX_EARLIER_TEXTS = 200;

/** @type {(node: Node) => Node[]} */
const textsIn = (node) => (isElement(node) ? childrenOf(node).flatMap(textsIn) : isText(node) ? [node] : []);

/**
 * The nodes whose line of the tree may hold a text. A run of text has the id of its first node.
 * @param {Mark} mark
 */
function holdersOf({ node, box }) {
  /** @type {Node[]} */
  const around = [];
  for (let at = /** @type {Box | null} */ (box); at; at = at.parent) around.push(at.el);
  const isBlock = (/** @type {Box} */ at) => !/^(inline|contents)/.test(at.look.display);
  const block = box.closest(isBlock) ?? box;
  const inline = around.splice(0, around.indexOf(block.el));
  const texts = textsIn(block.el);
  const earlier = texts.slice(0, texts.indexOf(node)).reverse().slice(0, MAX_EARLIER_TEXTS);
  // A label's text stands in its control's line.
  const labelled = [...inline, ...around].flatMap((el) => (is(el, "label") && el.control) || []);
  return [node, ...inline, ...earlier, ...labelled, ...around.slice(0, 8)];
}

/** The first words that a box shows. What a field holds is never told. @param {Box} box @returns {string} */
function shownTextOf({ el, look, children }) {
  if (look.isField || look.isPicture) return "";
  const boxes = new Map(children.map((child) => [/** @type {Node} */ (child.el), child]));
  let text = "";
  for (const node of childrenOf(el)) {
    const child = boxes.get(node);
    if (text.length > MAX_TEXT) break;
    text += child ? ` ${shownTextOf(child)}` : isText(node) && look.visible ? node.data : "";
  }
  return text;
}

/** @param {Box} box */
function boxRecord(box, nodes = [box.el]) {
  const text = squeeze(shownTextOf(box).slice(0, MAX_TEXT));
  return { ids: nodes.map(idOf), selector: selectorOf(box.el), text, isText: false };
}

/** @param {Mark} mark */
function markRecord(mark) {
  const { node, box, kind } = mark;
  if (isText(node)) {
    const text = squeeze(node.data.slice(0, MAX_TEXT));
    return { ids: holdersOf(mark).map(idOf), selector: selectorOf(box.el), text, isText: true };
  }
  // A picture in a link or a button has no line of its own.
  const owner = kind === "picture" ? box.closest((at) => at.look.isControl || at.look.tag === "a") : null;
  return boxRecord(box, owner ? [box.el, owner.el] : [box.el]);
}

/**
 * @param {Finding} finding
 * @param {{ rank: number, count: number, ranges: number[][] }} whole What is known of its fault.
 */
export function recordOf({ relation, mark, other, box, pixels, contrast }, whole) {
  return {
    ...whole,
    relation,
    element: markRecord(mark),
    other: box ? boxRecord(box) : other && markRecord(other),
    pixels: pixels && Math.min(1e9, Math.round(pixels)),
    contrast: contrast && shownContrast(contrast),
  };
}
