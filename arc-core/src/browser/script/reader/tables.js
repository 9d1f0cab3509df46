// Rows and cells, in which a value's column must be plain from its place.

import { attr, displayOf, is, matches, parentOf, rectOf } from "./dom.js";
import { nameByText } from "./items.js";
import { nameOf } from "./names.js";
import { CELLS, roleOf } from "./roles.js";

/** @typedef {import("./items.js").Item} Item */

const MAX_ROW_LINE = 400;
const MAX_SPAN = 50;
const MIN_COLUMN_WIDTH = 24;

/** For each table, how many columns before each cell others reach into. @type {Map<Element, Map<Node, number>>} */
const gapsByTable = new Map();

/** Call this before reading a document that may have changed. */
export const forgetTables = () => gapsByTable.clear();

/** @param {HTMLTableElement} table */
function gapsIn(table) {
  /** @type {Map<Node, number>} */
  const gaps = new Map();
  /** The row up to which each column is taken. @type {number[]} */
  const taken = [];
  [...(table.querySelector("[rowspan], [colspan]") ? table.rows : [])].forEach((row, index) => {
    let [column, expected] = [0, 0];
    for (const cell of row.cells) {
      while (taken[column] > index) column++;
      if (column > expected) gaps.set(cell, Math.min(column - expected, MAX_SPAN));
      expected = column + 1;
      for (let span = 0; span < cell.colSpan; span++) taken[column++] = index + cell.rowSpan;
    }
  });
  return gaps;
}

/** A row's cells, with an empty one for each column that a spanning cell takes. @param {Item} row */
function columnsOf(row) {
  const table = is(row.node, "tr") ? row.node.closest("table") : null;
  if (!table) return row.children;
  const gaps = gapsByTable.get(table) ?? gapsIn(table);
  gapsByTable.set(table, gaps);
  return row.children.flatMap((cell) => {
    const empty = () => ({
      role: "cell",
      name: "",
      node: cell.node,
      offScreen: cell.offScreen,
      children: [],
    });
    return [...Array.from({ length: gaps.get(cell.node) ?? 0 }, empty), cell];
  });
}

/** Whether an empty box stands where the next row has a value, in a table that is only laid out as one. @param {Element} el */
export function isEmptyColumn(el) {
  const row = el.firstElementChild || el.textContent?.trim() ? null : parentOf(el);
  if (!row || roleOf(row) === "row" || !/flex|grid/.test(displayOf(row).display)) return false;
  const [box, count] = [rectOf(el), row.childElementCount];
  if (count < 3 || box.width < MIN_COLUMN_WIDTH) return false;
  const columns = getComputedStyle(row).gridTemplateColumns.split(" ").length;
  /** @param {"previousElementSibling" | "nextElementSibling"} way */
  const neighbour = (way) => {
    if (columns < 3 || count <= columns) {
      const isAlike = count <= MAX_SPAN && row[way]?.childElementCount === count;
      return isAlike ? row[way]?.children[[...row.children].indexOf(el)] : null;
    }
    let other = /** @type {Element | null} */ (el);
    for (let step = 0; other && step < columns; step++) other = other[way];
    return other;
  };
  return [neighbour("previousElementSibling"), neighbour("nextElementSibling")].some(
    (other) => !!other?.textContent?.trim() && Math.abs(rectOf(other).left - box.left) < 1,
  );
}

/**
 * A virtual grid reuses its rows and cells in any order, and says by an index where each is drawn.
 * @param {Item[]} items
 */
export function inDrawnOrder(items) {
  const first = items.find(({ role }) => role === "row" || CELLS.has(role));
  if (!first) return items;
  const index = first.role === "row" ? "aria-rowindex" : "aria-colindex";
  const placeOf = (/** @type {Item} */ { role, node }) =>
    role === "row" || CELLS.has(role) ? Number(attr(/** @type {Element} */ (node), index)) : 0;
  if (!placeOf(first)) return items;
  const placed = items.filter(placeOf).sort((a, b) => placeOf(a) - placeOf(b));
  let next = 0;
  /** @type {Item[]} */
  const ordered = [];
  for (const item of items.map((item) => (placeOf(item) ? placed[next++] : item))) {
    const last = ordered.at(-1);
    // Pinned columns have rows of their own.
    const isSplit = last?.role === "row" && placeOf(item) > 0 && placeOf(item) === placeOf(last);
    if (isSplit) ordered[ordered.length - 1] = joinedRows(last, item);
    else ordered.push(item);
  }
  return ordered;
}

/** @type {(left: Item, right: Item) => Item} */
function joinedRows(left, right) {
  if (left.children.length + right.children.length === 0)
    return { ...left, name: `${left.name} | ${right.name}` };
  /** @type {(row: Item) => Item[]} */
  const cells = ({ name, node, offScreen, children }) =>
    children.length > 0 ? children : [{ role: "text", name, node, offScreen, children }];
  return { ...left, name: "", children: [...cells(left), ...cells(right)] };
}

/** A grid's cell that takes the focus is a control, unless it only holds others. @param {Item} cell */
export function asCell(cell) {
  const el = /** @type {Element} */ (cell.node);
  const inGrid = cell.role === "gridcell" || parentOf(el)?.closest("[role=grid], [role=treegrid]");
  const takesFocus = matches(el, "button, a[href]") || (inGrid && attr(el, "tabindex") !== null);
  // The table that a canvas keeps for screen readers is not drawn.
  const operable = takesFocus && !el.closest("canvas");
  // What answers the pointer inside a header is the header's own way of sorting.
  const [first] = cell.children;
  if (operable && first?.role === "clickable") {
    const rest = [...first.children, ...cell.children.slice(1)];
    const fills = () => 2 * rectOf(/** @type {Element} */ (first.node)).width > rectOf(el).width;
    if (first.name)
      cell.children = [
        { ...first, role: "text", ref: false, control: false, states: undefined, children: [] },
        ...rest,
      ];
    else if (fills()) cell.children = rest;
  }
  const wraps = cell.children.length > 0 && cell.children.every((child) => child.control);
  if (operable && (!wraps || cell.states?.length)) Object.assign(cell, { ref: true, control: true });
  if (cell.ref && cell.children.length === 0) cell.name ||= nameOf(el, cell.role);
  return cell.ref || cell.states?.length ? nameByText(cell) : cell;
}

/**
 * A row of plain cells is one line. In any other, the cells' items stand directly in the row.
 * @param {Item} row
 * @returns {Item[]}
 */
export function flattenedRow(row) {
  const isCell = (/** @type {Item} */ item) => CELLS.has(item.role) && !item.ref && !item.states?.length;
  const columns = columnsOf(row);
  if (columns.every((cell) => isCell(cell) && cell.children.length === 0))
    return row.name ? [{ ...row, children: [] }] : [];
  const plain = columns.every((cell) => isCell(cell) && cell.children.every((item) => item.role === "text"));
  const joined = plain
    ? columns.map((cell) => cell.children.map((text) => text.name).join(" ")).join(" | ")
    : "";
  if (plain && !row.name && joined.length <= MAX_ROW_LINE) return [{ ...row, name: joined, children: [] }];
  const contents = (/** @type {Item} */ cell) => {
    if (!isCell(cell)) return [cell];
    return cell.children.length > 0 ? cell.children : [{ ...cell, role: "cell" }];
  };
  return [{ ...row, children: columns.flatMap(contents) }];
}

/**
 * How many rows or items are in the page, if it says that there are more.
 * @param {Element} el
 * @param {string} role
 * @returns {Item["rows"]}
 */
export function unrenderedRows(el, role) {
  const isTable = /^(grid|table|treegrid)$/.test(role);
  if (!isTable && role !== "list" && role !== "listbox") return undefined;
  const sized = isTable ? el : el.querySelector(":scope > [aria-setsize], :scope > * > [aria-setsize]");
  const total = sized ? Number(attr(sized, isTable ? "aria-rowcount" : "aria-setsize")) : 0;
  if (!Number.isSafeInteger(total) || total <= 0) return undefined;
  const rows = [...el.querySelectorAll(isTable ? "tr, [role=row]" : "[aria-setsize]")];
  const rendered = new Set(rows.map((row) => attr(row, "aria-rowindex") ?? row)).size;
  return rendered < total ? [rendered, total] : undefined;
}
