// The row of a control: what tells one "Delete" from the next.

import {
  attr,
  childrenOf,
  clip,
  closest,
  contains,
  isElement,
  isRendered,
  isText,
  matches,
  parentOf,
  squeeze,
  tagOf,
} from "./dom.js";
import { contentOf, UNSEEN } from "./names.js";
import { roleOf } from "./roles.js";

/** @typedef {import("./walk.js").Item} Item */
/** @typedef {{ text: string, nodes: Node[] }} Row */

const MAX_ROW_TEXT = 80;
const MAX_ROW_NODES = 300;
const MAX_CLIMB = 8;

/** The roles and names that have been seen twice in this document. @type {Set<string>} */
const repeated = new Set();

/** Each repeated control's neighbours of the same role and name. @type {WeakMap<Node, Node[]>} */
const twins = new WeakMap();

/** @type {(item: Item) => string} */
const likeness = (item) => `${item.role} ${item.name}`;

/** @param {Item[]} items */
export function noteRepeats(items) {
  /** @type {Map<string, Node>} */
  const last = new Map();
  /** @param {Item} item */
  const note = (item) => {
    const before = item.control ? last.get(likeness(item)) : undefined;
    if (before && before !== item.node) {
      repeated.add(likeness(item));
      twins.set(before, [...(twins.get(before) ?? []).slice(-1), item.node]);
      twins.set(item.node, [before]);
    }
    if (item.control) last.set(likeness(item), item.node);
    item.children.forEach(note);
  };
  if (repeated.size > 10_000) repeated.clear();
  items.forEach(note);
}

/** The row or the list's item around a node. @type {(node: Node) => HTMLElement | null} */
export const markedRowOf = (node) => closest(parentOf(node), (el) => /^(listitem|row)$/.test(roleOf(el)));

/**
 * What the text fields of a row hold, which may be all that tells it from the next. They count only for its other controls.
 * @param {Node[]} nodes
 * @param {Node} control
 */
export function valuesIn(nodes, control) {
  if (!isElement(control) || roleOf(control) === "textbox") return "";
  const inputs = nodes
    .filter(isElement)
    .flatMap((el) => [el, ...Element.prototype.querySelectorAll.call(el, "input")]);
  const fields = inputs.filter((el) => roleOf(el) === "textbox" && isRendered(el)).slice(0, 5);
  return squeeze(fields.map((el) => contentOf(el, "textbox").slice(0, MAX_ROW_TEXT)).join(" "));
}

/**
 * The row of a control that is unnamed or repeated.
 * @param {Item} item
 * @returns {Row | undefined}
 */
export function rowOf(item) {
  const unnamed = !/[\p{L}\p{N}]/u.test(item.name) && item.children.length === 0;
  if (!item.control || !(unnamed || repeated.has(likeness(item)))) return undefined;
  const others = twins.get(item.node) ?? [];
  const holdsTwin = (/** @type {Node} */ node) => others.some((twin) => contains(node, twin));
  const isAside = (/** @type {Element} */ el) =>
    el === item.node || (twins.has(el) && !contains(el, item.node));
  /** @type {(nodes: Node[]) => Row | undefined} */
  const row = (nodes) => {
    const text = textOf(nodes, (el) => isAside(el) || roleOf(el) === "button");
    const shown = text || textOf(nodes, (el) => isAside(el)) || valuesIn(nodes, item.node);
    return shown ? { text: clip(shown, MAX_ROW_TEXT), nodes } : undefined;
  };
  const marked = markedRowOf(item.node);
  const found = marked && (roleOf(marked) === "row" || !holdsTwin(marked)) && row([marked]);
  if (found) return found;
  let inner = item.node;
  for (let climbed = 0, outer = parentOf(inner); outer && climbed < MAX_CLIMB; climbed++) {
    // Where rows have no element of their own, a row is what lies between two twins.
    const shared = holdsTwin(outer) || outer.localName === "body";
    const around = shared ? besides(inner, holdsTwin).map(row).find(Boolean) : row([outer]);
    if (around || shared) return around;
    [inner, outer] = [outer, parentOf(outer)];
  }
  return undefined;
}

/**
 * The few siblings before a node, and those after it, as far as a twin. Text belongs before its
 * button and after its checkbox.
 * @param {Node} node
 * @param {(node: Node) => boolean} holdsTwin
 */
function besides(node, holdsTwin) {
  /** @param {"previousSibling" | "nextSibling"} way */
  const run = (way) => {
    const nodes = [];
    for (let at = node[way]; at && nodes.length < 6 && !holdsTwin(at); at = at[way]) {
      const breaks = isElement(at) && (at.localName === "br" || getComputedStyle(at).display === "block");
      if (breaks && textOf(nodes, () => false)) break;
      nodes.push(at);
      if (breaks && textOf([at], () => false)) break;
    }
    return nodes;
  };
  const sides = [run("previousSibling").reverse(), run("nextSibling")];
  const toggles = isElement(node) && /^(checkbox|radio)$/.test(roleOf(node));
  return toggles ? sides.reverse() : sides;
}

/**
 * The start of the text that shows in these nodes. It reads no field.
 * @param {Node[]} nodes
 * @param {(el: Element) => boolean} skips
 */
export function textOf(nodes, skips) {
  let [text, left] = ["", MAX_ROW_NODES];
  /** @param {Node} node */
  const read = (node) => {
    if (left-- < 0 || text.length > 4 * MAX_ROW_TEXT) return;
    if (isText(node)) text += node.data.slice(0, 2000).replace(/\s+/g, " ");
    if (!isElement(node) || UNSEEN.has(tagOf(node)) || matches(node, "select, textarea")) return;
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility !== "visible" || skips(node)) return;
    const gap = display === "inline" && node.localName !== "br" ? "" : " ";
    text += gap + (node.localName === "img" ? (attr(node, "alt") ?? "") : "");
    childrenOf(node).forEach(read);
    text += gap;
  };
  nodes.forEach(read);
  return squeeze(text);
}
