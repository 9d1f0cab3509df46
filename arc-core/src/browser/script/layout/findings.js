// What is wrong at one width, and the name of its cause, which is the same at every width.

import { attr, tagOf } from "../reader/dom.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./scene.js").Mark} Mark */

/**
 * @typedef {object} Finding
 * @property {"covered" | "collides" | "cut" | "leaves" | "widens" | "stretches" | "blends"} relation
 * @property {string} cause
 * @property {Mark} mark What is hard to see or use.
 * @property {Mark} [other] What it collides with.
 * @property {Box} [box] What covers it or cuts it off, what it leaves, or what is too wide for the screen.
 * @property {number} [pixels] By how much.
 * @property {import("./backdrop.js").Contrast} [contrast]
 * @property {number} severity From 0 to about 10.
 * @property {boolean} [doubtful] Pages also do this by design, so it counts only if another width is free of it.
 */

/** @type {WeakMap<Box, string>} */
const patterns = new WeakMap();

/**
 * The same for the boxes that one template has made and one rule styles, such as the cards of a list.
 * @param {Box} box
 * @returns {string}
 */
export function patternOf(box) {
  let pattern = patterns.get(box);
  if (pattern === undefined) {
    const { el, look, parent } = box;
    const own = `${look.tag}#${attr(el, "id")?.replace(/\d+/g, "") ?? ""}.${el.classList?.[0] ?? ""}`;
    // Boxes with nothing to tell them apart are alike only in a list, or if they are styled alike.
    const bare = own.endsWith("#.") && parent?.parent ? (attr(el, "style") ?? "").replace(/[\d.]+/g, "") : "";
    pattern = `${parent?.parent ? patternOf(parent) : ""}>${parent ? own + bare : ""}`;
    patterns.set(box, pattern);
  }
  return pattern;
}

/** A short CSS selector, by which an element can be found in the source. @param {Element} el */
export function selectorOf(el) {
  const id = attr(el, "id");
  const classes = (attr(el, "class") ?? "").split(/\s+/).filter(Boolean).slice(0, 2);
  return (tagOf(el) + (id ? `#${id}` : classes.map((name) => `.${name}`).join(""))).slice(0, 500);
}
