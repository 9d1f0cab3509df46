// What a long page has outside the viewport, in a few lines.

import { inViewport, is, isRendered, rectOf } from "./dom.js";
import { nameOf } from "./names.js";
import { levelOf, roleOf } from "./roles.js";

/** @typedef {import("./items.js").Item} Item */

const MAX_OUTLINE = 40;
const MAX_OUTLINED_LISTS = 5;
const LONG_LIST = 100;

/**
 * The main headings, each under the one that it follows, and the long tables and lists.
 * @param {Element[]} roots
 * @returns {Item[]}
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
  /** @type {(el: Element) => Item} */
  const entry = (el) => {
    const role = roleOf(el) || "group";
    return { role, name: nameOf(el, role), node: el, ref: true, children: [] };
  };
  /** @type {Item[]} */
  const items = [];
  for (const el of outside.filter((_, index) => index % step === 0)) {
    let siblings = items;
    for (let last = siblings.at(-1); last?.level && last.level < levelOf(el); last = siblings.at(-1)) {
      siblings = last.children;
    }
    siblings.push({ ...entry(el), level: levelOf(el) });
  }
  const long = all("table, ul, ol, [role=grid]").flatMap((el) => {
    const count = is(el, "table") ? el.rows.length : el.childElementCount;
    /** @type {Item["rows"]} */
    const rows = [count, count];
    return count > LONG_LIST && isRendered(el) ? [{ ...entry(el), rows }] : [];
  });
  return [...items, ...long.slice(0, MAX_OUTLINED_LISTS)];
}
