// The nodes of the tree as the reader has them, and the rules by which those that say nothing are dropped.

import { attr, rectOf, unspaced } from "./dom.js";
import { CELLS, FIELDS, TOGGLES } from "./roles.js";

/** A longer text is a line of its own, and not a name. */
export const MAX_NAME = 200;
/** Something with a listener and more items than this is taken to listen on their behalf. */
export const MAX_CLICKABLE_ITEMS = 12;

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

/** Names an item after the one text in it. A cell may have controls beside that. @param {Item} item */
export function nameByText(item) {
  const others = item.children.filter((child) => !(child.control && CELLS.has(item.role)));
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
  if (!name && role === "listitem" && children.length === 1) return [{ wrapper: item, ...children[0] }];
  return name || children.length > 0 || /^(audio|canvas|img|progressbar|video)$/.test(role) ? [item] : [];
}

/** @type {(part: Item, whole: Item) => boolean} */
function liesOn(part, whole) {
  const [inner, outer] = [part, whole].map(({ node }) => rectOf(/** @type {Element} */ (node)));
  const [x, y] = [inner.x + inner.width / 2, inner.y + inner.height / 2];
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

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
    if (isToggle)
      return (
        item.node.parentNode === other.node.parentNode &&
        rectOf(/** @type {Element} */ (other.node)).width <= 1
      );
    return FIELDS.has(other.role) && liesOn(other, item);
  }
  if ((role !== "text" && role !== "clickable") || name !== other.name) return false;
  // The text beside a checkbox may do something else when it is clicked, unless it is a label.
  return isToggle
    ? !!item.node.parentElement?.closest("label")
    : /group$/.test(other.role) || FIELDS.has(other.role);
}

/** Drops a field's label beside it, its track or frame, and a second link to the same place. @param {Item[]} items */
export const withoutDuplicates = (items) =>
  items.filter((item, at) => !repeats(item, items[at - 1], true) && !repeats(item, items[at + 1], false));
