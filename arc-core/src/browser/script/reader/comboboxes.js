// A combobox that is built from parts: a bare input, in a frame that also holds its choice, tags and buttons.

import { contains, is, isText, parentOf, rectOf } from "./dom.js";
import { isSameLabel } from "./items.js";
import { FIELDS } from "./roles.js";

/** @typedef {import("./items.js").Item} Item */

const MAX_FRAME_DEPTH = 5;
/** How much taller than its input a frame may be, as with several lines of tags. */
const MAX_FRAME_GROWTH = 80;

/** @param {Element} el */
function isOutlined(el) {
  const { borderBottomWidth, borderLeftWidth, boxShadow } = getComputedStyle(el);
  return (borderBottomWidth !== "0px" && borderLeftWidth !== "0px") || boxShadow !== "none";
}

/** The box that a person takes for the field, if the input has no border of its own. @param {Element} input */
function frameOf(input) {
  const tallest = rectOf(input).height + MAX_FRAME_GROWTH;
  let outer = /** @type {Element | null} */ (input);
  for (let depth = 0; outer && depth <= MAX_FRAME_DEPTH && rectOf(outer).height <= tallest; depth++) {
    if (isOutlined(outer)) return outer === input ? undefined : outer;
    outer = parentOf(outer);
  }
  return undefined;
}

/**
 * A field with its parts under it. A lone text in the field's own colour is its value, unlike a placeholder.
 * @param {Item} field
 * @param {Item[]} parts
 * @returns {Item}
 */
function assembled(field, parts) {
  const isEcho = (/** @type {Item} */ { role, name }) =>
    role === "text" && (isSameLabel(name, field.name) || name === field.value);
  const children = [...field.children, ...parts.filter((part) => !isEcho(part))];
  const texts = children.filter((part) => part.role === "text" && !part.states);
  const colourOf = (/** @type {Node} */ node) =>
    getComputedStyle(/** @type {Element} */ (isText(node) ? parentOf(node) : node)).color;
  if (field.value || texts.length !== 1 || colourOf(texts[0].node) !== colourOf(field.node))
    return { ...field, children };
  return { ...field, value: texts[0].name, children: children.filter((part) => part !== texts[0]) };
}

/**
 * Puts what is drawn in a combobox's frame under it, since it would otherwise read as a neighbour's.
 * @param {Item[]} items
 */
export function withPartsInFields(items) {
  let gathered = items;
  for (const field of items) {
    const frame = field.role === "combobox" && is(field.node, "input") ? frameOf(field.node) : undefined;
    if (!frame) continue;
    const at = gathered.indexOf(field);
    let [start, end] = [at, at + 1];
    while (start > 0 && contains(frame, gathered[start - 1].node)) start--;
    while (end < gathered.length && contains(frame, gathered[end].node)) end++;
    // A picture before the input only says what kind of field it is.
    const isPicture = (/** @type {Item} */ { role, name, icon }) => role === "clickable" && !name && !icon;
    const leading = gathered.slice(start, at).filter((item) => !isPicture(item));
    const parts = [...leading, ...gathered.slice(at + 1, end)];
    const isToolbar = parts.some(({ role }) => FIELDS.has(role) || role === "link" || role === "heading");
    if (end - start > 1 && !isToolbar)
      gathered = gathered.toSpliced(start, end - start, assembled(field, parts));
  }
  return gathered;
}

/** One line for a combobox whose frame has that role too. @param {Item} item */
export function withoutOuterCombobox(item) {
  const inner = item.children.filter((child) => FIELDS.has(child.role));
  if (item.role !== "combobox" || inner.length !== 1 || inner[0].role !== "combobox") return item;
  const parts = item.children.filter((child) => child !== inner[0]);
  return assembled({ ...inner[0], name: inner[0].name || item.name }, parts);
}
