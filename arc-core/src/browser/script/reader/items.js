// The nodes of the tree as the reader has them, and the rules by which those that say nothing are dropped.

import { attr, contains, rectOf, rootOf, unspaced } from "./dom.js";
import { CELLS, FIELDS, TOGGLES } from "./roles.js";

/** A longer text is a line of its own, and not a name. */
export const MAX_NAME = 200;
/** Something with a listener and more items than this is taken to listen on their behalf. */
export const MAX_CLICKABLE_ITEMS = 12;
/** The host knows the same marks, so that a text can be found across one. */
const SEPARATOR = /^[|/·•›»]$/;

/**
 * @typedef {object} Item
 * @property {string} role "text" for text, and "unread" for a block that was skipped.
 * @property {string} name
 * @property {Node} node
 * @property {Item[]} children
 * @property {boolean} [ref]
 * @property {boolean} [control] Something to operate, unlike a region.
 * @property {string[]} [states]
 * @property {string} [value]
 * @property {string} [icon]
 * @property {string} [error] The browser's validation message.
 * @property {[rendered: number, total: number]} [rows]
 * @property {number} [level] A heading's.
 * @property {boolean} [inline] An option that is listed on its parent's line.
 * @property {boolean} [foreign] A frame that needs a reader of its own.
 * @property {Item} [wrapper] A list's item that holds nothing else, and so has no line.
 * @property {boolean} [offScreen]
 * @property {DOMRect} [box] Set if it is not that of the node.
 * @property {Node[]} [twins] The controls before and after it that have its role and name.
 * @property {string} [row] What its row said when it was last shown.
 */

/** Fewer tokens than a line can have, so that a walk never stops before its reply is full. */
export const leastTokens = (/** @type {string} */ text) => 2 + text.length / 6;

/** @type {(items: Item[]) => boolean} */
export const hasControl = (items) => items.some((item) => item.control || hasControl(item.children));

/** @type {(items: Item[]) => number} */
export const sizeOf = (items) =>
  items.reduce(
    (size, item) => size + (item.role === "unread" ? MAX_CLICKABLE_ITEMS : 0) + 1 + sizeOf(item.children),
    0,
  );

/**
 * The items that say more than their parent's name does.
 * @param {string} name
 * @param {Item[]} items
 * @returns {Item[]}
 */
export function beyond(name, items) {
  return items.flatMap((item) => {
    if (item.control || item.role === "unread" || item.role === "shape") return [item];
    return unspaced(name).includes(unspaced(item.name)) ? beyond(name, item.children) : [item];
  });
}

/** Names an item after the one text in it. A cell or a tag may have controls beside that. @param {Item} item */
export function nameByText(item) {
  const mayHoldControls =
    CELLS.has(item.role) || (item.role === "clickable" && item.children[0]?.role === "text");
  const others = item.children.filter((child) => !(child.control && mayHoldControls));
  const [only] = others;
  if (!item.name && only?.role === "text" && others.length === 1 && only.name.length <= MAX_NAME) {
    [item.name, item.children] = [only.name, item.children.filter((child) => child !== only)];
  }
  return item;
}

/**
 * Drops a container's line if it would say nothing.
 * @param {Item} item
 * @returns {Item[]}
 */
export function simplified(item) {
  const { role, name, children } = item;
  if (item.states?.length || item.value || item.rows) return [item];
  if (!role || (!name && (role === "list" || role === "group"))) return children;
  if (role === "listitem" && children.length === 1 && children[0].name.includes(name))
    return [{ wrapper: item, ...children[0] }];
  if (!name && role === "form" && children.length === 1 && children[0].role === "button") return children;
  // A place for messages or a list of results is named before it has anything in it.
  if (children.length === 0 && /^(group|list|log|region|status)$/.test(role)) {
    if (rectOf(/** @type {Element} */ (item.node)).height === 0) return [];
  }
  return name || children.length > 0 || /^(audio|canvas|img|progressbar|video)$/.test(role) ? [item] : [];
}

/** @type {(part: Item, whole: Item) => boolean} */
function liesOn(part, whole) {
  const [inner, outer] = [part, whole].map(({ node }) => rectOf(/** @type {Element} */ (node)));
  const [x, y] = [inner.x + inner.width / 2, inner.y + inner.height / 2];
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

/** A label is often drawn with a colon that its field's name lacks. @type {(a: string, b: string) => boolean} */
export const isSameLabel = (a, b) => a === b || (b !== "" && a.replace(/[\s:]+$/, "") === b);

/**
 * Whether an item only repeats its neighbour.
 * @param {Item} item
 * @param {Item | undefined} other
 * @param {boolean} follows It comes after the other. Of two equals, the first stays.
 */
function repeats(item, other, follows) {
  if (!other || item.children.length > 0) return false;
  const { role, name } = item;
  if (role === "link" && other.role === "link" && (name ? follows && name === other.name : !!other.name)) {
    const [own, others] = [item, other].map(({ node }) => attr(/** @type {Element} */ (node), "href") ?? "");
    return own === others && own.length > 1 && !own.startsWith("javascript:");
  }
  const isToggle = TOGGLES.has(other.role);
  if (role === "clickable" && !name) {
    // A toggle that is drawn by its sibling has no size of its own.
    if (isToggle) {
      const isUndrawn = rectOf(/** @type {Element} */ (other.node)).width <= 1;
      return isUndrawn ? item.node.parentNode === other.node.parentNode : liesOn(other, item);
    }
    return FIELDS.has(other.role) && liesOn(other, item);
  }
  if ((role !== "text" && role !== "clickable") || !isSameLabel(name, other.name)) return false;
  // The text beside a checkbox may do something else when it is clicked, unless it is a label.
  return isToggle
    ? !!item.node.parentElement?.closest("label")
    : /group$/.test(other.role) || FIELDS.has(other.role);
}

/** The elements whose text is all in the name of one of these fields. @param {Item[]} items */
const labelsAmong = (items) =>
  items.flatMap(({ role, name, node }) => {
    const ids =
      FIELDS.has(role) && name.length <= MAX_NAME
        ? attr(/** @type {Element} */ (node), "aria-labelledby")
        : null;
    return ids
      ? ids
          .split(/\s+/)
          .flatMap((id) => rootOf(node).getElementById(id) ?? [])
          .map((label) => ({ label, name }))
      : [];
  });

/** @type {(text: Item, before: Item | undefined, after: Item | undefined) => boolean} */
function isSeparator({ name, node }, before, after) {
  if (!before || !after || !SEPARATOR.test(name)) return false;
  if (before.role === "link" && after.role === "link") return true;
  // In an element of its own beside a button, it may be a value.
  const areCommands = [before, after].every(({ role }) => role === "link" || role === "button");
  return areCommands && !!node.parentNode?.contains(before.node);
}

/**
 * Drops a field's label beside it, its track or frame, a second link to the same place, and the bar between two links.
 * @param {Item[]} items
 */
export function withoutDuplicates(items) {
  const labels = labelsAmong(items);
  return items.filter((item, at) => {
    const [before, after] = [items[at - 1], items[at + 1]];
    if (item.role === "text") {
      if (isSeparator(item, before, after)) return false;
      if (labels.some(({ label, name }) => name.includes(item.name) && contains(label, item.node)))
        return false;
    }
    return !repeats(item, before, true) && !repeats(item, after, false);
  });
}
