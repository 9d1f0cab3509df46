// What a ref stands for: one node, for as long as it is what the agent was shown.

import { contains, isAttached } from "./dom.js";
import { forgetLabels, nameOf } from "./names.js";
import { CONTROLS, REGIONS, roleOf } from "./roles.js";
import { markedRowOf, textOf, valuesIn } from "./rows.js";

/** @typedef {{ el: HTMLElement, row: Node[], inRow: boolean, control: boolean, identity: string }} Held */

/** Clocks and "3 s ago" change while a row stays the same row. */
const PASSING_TIME = /\d+:\d\d(:\d\d)?|\d+ ?[a-z]+ ago/gi;

/** @type {Map<number, Held>} */
const held = new Map();
/** @type {WeakMap<Element, number>} */
const handleByElement = new WeakMap();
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

/** @param {Pick<Held, "el" | "row" | "control">} held */
function identityOf({ el, row, control }) {
  const role = roleOf(el);
  // Something that is merely clickable is known by its text.
  const known = control && !CONTROLS.has(role) && !REGIONS.has(role) ? [el, ...row] : row;
  const steady = (/** @type {Node[]} */ nodes) =>
    textOf(nodes, (inner) => inner.localName === "time" || roleOf(inner) === "timer").replace(
      PASSING_TIME,
      "",
    );
  // A control that needs no row to tell it apart still belongs to one, in which a number may be ticking.
  const around = control && row.length === 0 ? markedRowOf(el) : null;
  const text = around ? steady([around]).replace(/\d+/g, "") : "";
  return [role, nameOf(el, role), steady(known), text, valuesIn(row, el)].join("\n");
}

/**
 * @param {HTMLElement} el
 * @param {boolean} control
 * @param {Node[]} row
 */
export function hold(el, control, row) {
  const identity = identityOf({ el, row, control });
  let handle = handleByElement.get(el) ?? 0;
  if (held.get(handle)?.identity !== identity) {
    handle = ++lastHandle;
    held.set(handle, { el, row, inRow: row.length === 1 && contains(row[0], el), control, identity });
    handleByElement.set(el, handle);
  }
  return handle;
}

/** The element, if it is still in the page. @param {number} handle */
export function attached(handle) {
  const found = held.get(handle);
  if (!found || !isAttached(found.el)) throw new Refusal("gone");
  forgetLabels();
  return found;
}

/** The element, if it also has the role, the name and the row that it was shown with. @param {number} handle */
export function unchanged(handle) {
  const found = attached(handle);
  const left =
    found.row.some((node) => !node.isConnected) || (found.inRow && !contains(found.row[0], found.el));
  if (left || identityOf(found) !== found.identity) throw new Refusal("changed");
  return found.el;
}
