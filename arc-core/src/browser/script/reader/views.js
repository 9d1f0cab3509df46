// The ways of listing a page: whole, viewport first, a subtree, or the matches of a text.

import {
  clip,
  closest,
  contains,
  elementAt,
  inViewport,
  is,
  isElement,
  isRendered,
  parentOf,
  rectOf,
  squeeze,
  unspaced,
} from "./dom.js";
import { nameOf } from "./names.js";
import { levelOf, roleOf } from "./roles.js";
import { noteRepeats, rowOf } from "./rows.js";
import { sizeOf, Walk } from "./walk.js";

/** @typedef {import("./walk.js").Item} Item */
/** @typedef {{ item: Item, depth: number }} Line */

const MAX_OUTLINE = 40;
/** A row with no more items than this is shown whole when one of them matches. */
const MAX_ROW_ITEMS = 12;
const MATCH_CONTEXT = 80;

/**
 * @param {Element[]} roots
 * @param {Set<Element>} [onScreen]
 */
export function read(roots, budget = Number.POSITIVE_INFINITY, onScreen = undefined) {
  const walk = new Walk(budget, onScreen);
  const items = walk.items(roots);
  noteRepeats(items);
  return { items, complete: !walk.stopped };
}

/**
 * @param {Item[]} items
 * @param {Line[]} lines
 */
export function linesOf(items, depth = 0, lines = []) {
  for (const item of items) {
    lines.push({ item, depth });
    linesOf(item.children, depth + 1, lines);
  }
  return lines;
}

/** What is drawn in the viewport, with its ancestors, whose own boxes may lie elsewhere. */
export function drawnOnScreen() {
  /** @type {Set<Element>} */
  const drawn = new Set();
  const spots = [0.02, 0.5, 0.98];
  for (const [x, y] of spots.flatMap((x) => spots.map((y) => [x, y]))) {
    for (let el = elementAt(x * innerWidth, y * innerHeight); el; el = parentOf(el)) drawn.add(el);
  }
  return drawn;
}

/**
 * The items that have not been shown. A parent that has been comes again, without its ref.
 * @param {Item[]} items
 * @param {Line[]} shown
 */
export function remainder(items, shown) {
  /** @type {(item: Item) => string} */
  const piece = (item) => `${item.part} ${item.role} ${item.control || item.name.length}`;
  /** @type {Map<Node, Set<string>>} */
  const seen = new Map();
  for (const { item } of shown) seen.set(item.node, (seen.get(item.node) ?? new Set()).add(piece(item)));
  /** @type {(item: Item) => Item[]} */
  const unseen = (item) => {
    const children = item.children.flatMap(unseen);
    if (!seen.get(item.node)?.has(piece(item))) return [{ ...item, children }];
    const { role, name, node } = item;
    return children.length > 0 ? [{ role, name, node, states: ["continued"], children }] : [];
  };
  return items.flatMap(unseen);
}

/**
 * The main headings and the tables outside the viewport.
 * @param {Element[]} roots
 * @returns {Line[]}
 */
export function outline(roots) {
  const all = (/** @type {string} */ selector) =>
    roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const headings = all("h1, h2, h3, h4, h5, h6, [role=heading]");
  /** @type {Element[]} */
  let chosen = [];
  for (let level = 1; level <= 6; level++) {
    const next = headings.filter((el) => levelOf(el) <= level && isRendered(el));
    if (next.length > MAX_OUTLINE && chosen.length > 1) break;
    chosen = next;
    if (next.length > MAX_OUTLINE) break;
  }
  const outside = chosen.filter((el) => !inViewport(rectOf(el)));
  const step = Math.ceil(outside.length / MAX_OUTLINE);
  const top = Math.min(...outside.map(levelOf));
  /** @type {(el: Element, depth: number, states: string[]) => Line} */
  const line = (el, depth, states) => {
    const role = roleOf(el) || "group";
    return {
      item: { role, name: clip(nameOf(el, role), 60), node: el, ref: true, states, children: [] },
      depth,
    };
  };
  const long = all("table, ul, ol, [role=grid]").flatMap((el) => {
    const count = is(el, "table") ? el.rows.length : el.childElementCount;
    return count > 100 && isRendered(el) ? [line(el, 0, [`(${count} rows)`])] : [];
  });
  const sampled = outside.filter((_, index) => index % step === 0);
  return [...sampled.map((el) => line(el, levelOf(el) - top, [])), ...long.slice(0, 5)];
}

/** @type {(select: HTMLSelectElement) => Item[]} */
const optionItems = (select) =>
  [...select.options].map((node) => {
    const states = node.selected ? ["selected"] : [];
    return { role: "option", name: clip(node.label, 200), node, states, children: [] };
  });

/**
 * What lies in an element, or under a heading as far as the next of its rank.
 * @param {Element} el
 * @param {Element[]} roots
 */
export function subtree(el, roots) {
  const isHeading = roleOf(el) === "heading";
  const found = read(isHeading ? roots : [el]);
  if (is(el, "select")) {
    found.items = found.items.map((item) => ({
      ...item,
      options: [],
      unlisted: 0,
      children: optionItems(el),
    }));
  }
  if (!isHeading) return found;
  let [started, ended] = [false, false];
  /** @type {(item: Item) => Item[]} */
  const section = (item) => {
    const { node } = item;
    if (node === el) started = true;
    else if (started && item.role === "heading" && isElement(node)) ended ||= levelOf(node) <= levelOf(el);
    if (ended) return [];
    const inside = started;
    const children = item.children.flatMap(section);
    return inside ? [{ ...item, children }] : children;
  };
  return { ...found, items: found.items.flatMap(section) };
}

/** @type {(text: string) => string} */
const folded = (text) => text.replace(/\s+/g, " ").normalize("NFC").toLowerCase();

/** @type {(text: string) => string} */
const bare = (text) => unspaced(folded(text));

/**
 * Whether the text shows anywhere, even across a link or a line.
 * @param {Item[]} items
 * @param {string} text
 */
export function shows(items, text) {
  const holds = (/** @type {Line[]} */ lines) =>
    bare(lines.map(({ item }) => item.name + (item.value ?? "")).join("")).includes(bare(text));
  // A toast is often there from the start, and only fades in.
  const drawn = (/** @type {Line} */ { item }) =>
    item.control || !closest(item.node, (el) => getComputedStyle(el).opacity === "0");
  const lines = linesOf(items);
  return holds(lines) && holds(lines.filter(drawn));
}

/**
 * The items that hold the text, in any letter case, with their ancestors and the rest of their rows.
 * @param {Item[]} items
 * @param {string} text
 */
export function matching(items, text) {
  const needle = folded(squeeze(text));
  const bareNeedle = bare(needle);
  const has = (/** @type {string | undefined} */ hay) => !!hay && folded(hay).includes(needle);
  let count = 0;
  /** @type {(siblings: Item[]) => Item[]} */
  const among = (siblings) => {
    /** @type {Map<number, Item>} */
    const kept = new Map();
    siblings.forEach((item, index) => {
      const options = is(item.node, "select") ? optionItems(item.node) : [];
      const children = among(options.length > 0 ? options : item.children);
      const own = has(item.name) || has(item.value) || (!!item.role && bare(item.name).includes(bareNeedle));
      const run = own ? 1 : spanned(siblings, index, needle);
      if (run > 0) count++;
      const small = /^(listitem|row)$/.test(item.role) && sizeOf(item.children) <= MAX_ROW_ITEMS;
      if (run === 0 && children.length === 0) return;
      kept.set(index, small ? item : { ...excerpt(item, needle), options: [], unlisted: 0, children });
      for (let next = index + 1; next < index + run; next++) kept.set(next, siblings[next]);
      if (!own) return;
      for (let near = Math.max(index - 4, 0); near <= index + 6 && near < siblings.length; near++) {
        const inRow = siblings[near].role !== "link" || item.role === "";
        const row = inRow && !kept.has(near) ? rowOf(siblings[near]) : undefined;
        if (row?.nodes.some((node) => node === item.node || contains(node, item.node))) {
          kept.set(near, siblings[near]);
        }
      }
    });
    return [...kept].sort(([a], [b]) => a - b).map(([, item]) => item);
  };
  return { items: among(items), matches: count };
}

/**
 * How many siblings a match spans that starts in this one and runs on, across a link for example.
 * @param {Item[]} siblings
 * @param {number} index
 * @param {string} needle
 */
function spanned(siblings, index, needle) {
  const sought = unspaced(needle);
  const piece = (/** @type {number} */ at) => bare(siblings[at].name);
  if (index + 1 >= siblings.length || (sought === needle && !siblings[index].states?.includes("continues")))
    return 0;
  let joined = piece(index).slice(1 - sought.length);
  const own = joined.length;
  for (let count = 2; count <= 5 && index + count <= siblings.length; count++) {
    joined += piece(index + count - 1);
    const at = joined.indexOf(sought);
    if (at >= 0) return at < own ? count : 0;
  }
  return 0;
}

/**
 * @param {Item} item
 * @param {string} needle
 */
function excerpt(item, needle) {
  const text = squeeze(item.name);
  const at = item.role ? -1 : folded(text).indexOf(needle);
  if (at < 0) return item;
  const start = Math.max(at - MATCH_CONTEXT, 0);
  const name = (start > 0 ? "…" : "") + clip(text.slice(start), at - start + needle.length + MATCH_CONTEXT);
  return { ...item, name, states: [] };
}
