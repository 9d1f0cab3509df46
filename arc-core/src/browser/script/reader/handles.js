// What a ref stands for: one node, for as long as it is what the agent was shown.

import { contains, isAttached, isText, memoised, parentOf } from "./dom.js";
import { forgetEditors } from "./editors.js";
import { forgetLabels, nameOf } from "./names.js";
import { CONTROLS, REGIONS, roleOf } from "./roles.js";
import { markedRowOf, textOf, valuesIn } from "./rows.js";
import { forgetTables } from "./tables.js";

/**
 * @typedef {object} Held
 * @property {HTMLElement} el
 * @property {Text} [text] Set if the node is a text, of which `el` is the parent.
 * @property {Node[]} row
 * @property {boolean} inRow
 * @property {boolean} byText It is known by its text, having no name of its own.
 * @property {boolean} control
 * @property {string} identity
 */

/** Clocks, "3 s ago" and blinking cursors change while a row stays the same row. */
const PASSING = /\d+:\d\d(:\d\d)?|\d+ ?[a-z]+ ago|[\s|_│❘-❚▁-▏▮]/gi;
/** Less than is read of a row, so that what blinks in it does not move the end. */
const COMPARED_CHARS = 200;

/** @type {Map<number, Held>} */
const held = new Map();
/** @type {WeakMap<Node, number>} */
const handleByNode = new WeakMap();
/** The text that was meant, for the element that was last asked for. @type {WeakMap<Element, Text | undefined>} */
export const meantText = new WeakMap();
let lastHandle = 0;

/** Ends a call with a reason that the host puts into words. */
export class Refusal {
  /**
   * @param {string} kind
   * @param {object} [details]
   */
  constructor(kind, details) {
    this.reason = { kind, ...details };
  }
}

export const releaseAll = () => held.clear();

/** Call this before reading a document that may have changed. */
export function forgetLookups() {
  forgetLabels();
  forgetEditors();
  forgetTables();
}

/** @type {(text: string) => string} */
const steady = (text) => text.replace(PASSING, "").slice(0, COMPARED_CHARS);

/** @type {(nodes: Node[]) => string} */
const steadyTextOf = (nodes) => nodes.map(steadyTextIn).join("");

/** @type {(node: Node) => string} */
const steadyTextIn = memoised((node) =>
  steady(textOf([node], (inner) => inner.localName === "time" || roleOf(inner) === "timer")),
);

/**
 * @param {Omit<Held, "identity">} held
 * @param {string} [name] The name that was read, which may be older than this call.
 */
function identityOf({ el, text, row, byText, control }, name) {
  if (text) return [steady(text.data), steadyTextOf(row)].join("\n");
  const role = roleOf(el);
  // A control that needs no row to tell it apart still belongs to one, in which a number may be ticking.
  const around = control && row.length === 0 ? markedRowOf(el) : null;
  const context = around ? steadyTextOf([around]).replace(/\d+/g, "") : "";
  const known = steadyTextOf(byText ? [el, ...row] : row);
  return [role, steady(name ?? nameOf(el, role)), known, context, valuesIn(row, el)].join("\n");
}

/**
 * @param {import("./items.js").Item} item
 * @param {Node[]} row
 */
export function hold({ node, role, name, control = false }, row) {
  const text = isText(node) ? node : undefined;
  const el = /** @type {HTMLElement | null} */ (text ? parentOf(text) : node);
  if (!el) return ++lastHandle;
  const byText = !CONTROLS.has(role) && !REGIONS.has(role);
  const found = { el, text, row, inRow: row.length === 1 && contains(row[0], el), byText, control };
  const identity = identityOf(found, CONTROLS.has(role) && role !== "option" ? name : undefined);
  let handle = handleByNode.get(node) ?? 0;
  if (held.get(handle)?.identity !== identity) {
    handle = ++lastHandle;
    held.set(handle, { ...found, identity });
    handleByNode.set(node, handle);
  }
  return handle;
}

/** The element, if it is still in the page. @param {number} handle */
export function attached(handle) {
  const found = held.get(handle);
  if (!found || !isAttached(found.el) || found.text?.isConnected === false) throw new Refusal("gone");
  meantText.set(found.el, found.text);
  forgetLookups();
  return found;
}

/** The element, if it also has the role, the name and the row that it was shown with. @param {number} handle */
export function unchanged(handle) {
  const found = attached(handle);
  const left =
    found.row.some((node) => !node.isConnected && steady(node.textContent ?? "")) ||
    (found.inRow && !contains(found.row[0], found.el));
  if (left || identityOf(found) !== found.identity) throw new Refusal("changed");
  return found.el;
}
