// Items as they cross to the host: a flat list, which no depth of nesting can make hard to parse.

import { boxOf, isElement, parentOf, rectOf } from "./dom.js";
import { forgetLookups, hold, Refusal } from "./handles.js";
import { leastTokens } from "./items.js";
import { needsRow, rowOf, wordsOf } from "./rows.js";

/** @typedef {import("./items.js").Item} Item */

const MAX_KEPT_READINGS = 8;
/** The letter for each of an item's flags. @type {[keyof Item, string][]} */
const FLAGS = [
  ["ref", "r"],
  ["control", "c"],
  ["offScreen", "o"],
  ["inline", "i"],
  ["foreign", "f"],
];

/** @type {Reading[]} */
let keptReadings = [];
/** @type {Reading | undefined} */
let lastReading;
/** @type {WeakMap<Node, number>} */
const nodeIds = new WeakMap();
let lastNodeId = 0;
/** The frames that have readers of their own, by their ids. @type {Map<number, WeakRef<Node>>} */
const foreignFrames = new Map();

/** A number that stays with a node for as long as the document does. @param {Node} node */
export function idOf(node) {
  const id = nodeIds.get(node) ?? ++lastNodeId;
  nodeIds.set(node, id);
  return id;
}

/** @type {(id: number) => HTMLElement | undefined} */
export const frameWithId = (id) => /** @type {HTMLElement | undefined} */ (foreignFrames.get(id)?.deref());

export function forgetReadings() {
  keptReadings = [];
}

/**
 * @param {Item[]} items
 * @param {(item: Item) => object | undefined} more
 * @param {object[]} list
 */
export function records(items, more, wrappers = false, depth = 0, list = []) {
  /** @type {(item: Item, depth: number, extra: string) => void} */
  const push = (item, depth, extra) => {
    const { role, name, states, rows, level } = item;
    const id = idOf(item.node);
    if (item.foreign) foreignFrames.set(id, new WeakRef(item.node));
    let flags = extra;
    for (const [flag, letter] of FLAGS) if (item[flag]) flags += letter;
    const [value, icon, error] = [item.value || undefined, item.icon || undefined, item.error || undefined];
    const shown = states?.length ? states : undefined;
    list.push({
      depth,
      id,
      role,
      name,
      flags,
      states: shown,
      value,
      icon,
      error,
      rows,
      level,
      ...more(item),
    });
  };
  for (const item of items) {
    if (item.role === "unread") continue;
    const wrapper = wrappers ? item.wrapper : undefined;
    if (wrapper) push(wrapper, depth, "w");
    const own = wrapper ? depth + 1 : depth;
    push(item, own, "");
    records(item.children, more, wrappers, own + 1, list);
  }
  return list;
}

/** The items that were handed over together. The host names each by its key, counting from the first. */
export class Reading {
  /** @type {Item[]} */
  items = [];

  /** @param {import("./reading.js").Request} request */
  constructor(request) {
    this.request = request;
    /** @type {number} */
    this.firstKey = lastReading ? lastReading.firstKey + lastReading.items.length : 0;
    lastReading = this;
    if (request.kept) keptReadings = [...keptReadings, this].slice(-MAX_KEPT_READINGS);
  }

  /** Those that are likely to be shown come with their details, which saves asking. @param {Item[]} items */
  add(items) {
    const { limit, boxes, wrappers } = this.request;
    let left = limit ?? 0;
    const handOver = (/** @type {Item} */ item) => {
      this.items.push(item);
      const likely = limit !== null && left > (item.offScreen ? 0 : -limit);
      left -= leastTokens(item.name) + (item.ref ? 3 : 0);
      const details = item.ref && likely ? detailsOf(item, "line") : undefined;
      return boxes && !item.inline ? { ...details, box: placeOfItem(item) } : details;
    };
    return records(items, handOver, wrappers);
  }
}

/** @param {Item} item */
function placeOfItem({ node, box }) {
  const el = isElement(node) ? node : parentOf(node);
  if (!el) return undefined;
  const range = new Range();
  range.selectNode(node);
  const own = box ?? (el === node ? rectOf(el) : range.getBoundingClientRect());
  const { x, y, width, height } = boxOf(el, own);
  return [x, y, width, height].map(Math.round);
}

/**
 * An item's handle and row, which take too long to work out for every item of a long page.
 * @param {Item} item
 * @param {"line" | "row" | "target"} need What its line shows; also its row; also a handle, whatever it is.
 */
function detailsOf(item, need) {
  const showsRow = needsRow(item);
  const row = showsRow || need !== "line" ? rowOf(item) : undefined;
  item.row = showsRow ? row?.label : undefined;
  const held = need === "target" || showsRow ? row?.nodes : undefined;
  const handle = item.ref || need === "target" ? hold(item, held ?? []) : undefined;
  const rowWords = row && need !== "line" ? wordsOf(row, item.node) : undefined;
  return { handle, row: row?.label || undefined, showsRow: showsRow || undefined, rowWords };
}

/**
 * @param {number[]} keys
 * @param {"line" | "row" | "target"} need
 */
export function details(keys, need) {
  forgetLookups();
  const readings = lastReading ? [lastReading, ...keptReadings] : [];
  return keys.map((key) => {
    const reading = readings.find(({ firstKey, items }) => key >= firstKey && key < firstKey + items.length);
    if (!reading) throw new Refusal("forgotten");
    return detailsOf(reading.items[key - reading.firstKey], need);
  });
}
