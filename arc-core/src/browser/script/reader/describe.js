// One element as an item, apart from what is inside it.

import { attr, is, rectOf, squeeze } from "./dom.js";
import { viewOf } from "./editors.js";
import { iconOf } from "./icons.js";
import { beyond, nameByText } from "./items.js";
import { contentOf, isSecret, nameOf } from "./names.js";
import { CELLS, FIELDS, isDisabled, levelOf, REGIONS, statesOf } from "./roles.js";
import { unrenderedRows } from "./tables.js";

/** @typedef {import("./items.js").Item} Item */

/** A character that is drawn as an icon. */
const GLYPH = /^[×✕✖✓✔●«»‹›▾▼▲]$/;

/** The fields at which the browser has shown its validation message. @type {WeakSet<EventTarget>} */
const reported = new WeakSet();

// A script that only asks whether a form is valid fires the same event, but moves no focus.
addEventListener(
  "invalid",
  ({ target }) => setTimeout(() => target && target === document.activeElement && reported.add(target)),
  true,
);

/** The message that the browser shows in a bubble, which is not in the page. @param {Element} el */
function validationMessage(el) {
  if (!is(el, "input") && !is(el, "textarea") && !is(el, "select")) return "";
  const shown = reported.has(el) || (el.matches(":user-invalid") && !el.form?.noValidate);
  return shown ? el.validationMessage : "";
}

/**
 * @param {HTMLElement} el
 * @param {string} role
 * @param {boolean} hasFocus
 * @returns {Item}
 */
export function controlItem(el, role, hasFocus) {
  const [name, states, error] = [nameOf(el, role), statesOf(el, role), validationMessage(el)];
  if (error && !states.includes("invalid")) states.push("invalid");
  if (role === "textbox" && viewOf(el) && !states.includes("multiline")) states.push("multiline");
  if (isSecret(el)) states.push("password", /** @type {HTMLInputElement} */ (el).value ? "filled" : "empty");
  if (hasFocus) states.push("focused");
  const [value, rows] = [contentOf(el, role), unrenderedRows(el, role)];
  const children = is(el, "select") ? optionItems(el) : [];
  return { role, name, node: el, ref: true, control: true, states, value, error, rows, children };
}

/** @type {(select: HTMLSelectElement) => Item[]} */
const optionItems = (select) =>
  [...select.options].map((node) => {
    const states = [...(node.selected ? ["selected"] : []), ...(node.disabled ? ["disabled"] : [])];
    return { role: "option", name: squeeze(node.label), node, states, inline: true, children: [] };
  });

/**
 * Whether a list is only a copy for screen readers of one that is drawn beside it.
 * @type {(el: Element, style: CSSStyleDeclaration) => boolean}
 */
export const isMirror = (el, style) =>
  style.overflow === "hidden" && rectOf(el).width === 0 && rectOf(el).height === 0;

/** Of such a copy, only the number of its options is news. @type {(el: Element) => Item[]} */
export function mirrorItems(el) {
  const [, total] = unrenderedRows(el, "listbox") ?? [];
  return total ? [{ role: "listbox", name: "", node: el, rows: [total, total], children: [] }] : [];
}

/** Drops the picture in a control that has a name, and takes the text of a combobox for its value. @param {Item} item */
export function withoutDecoration(item) {
  if (item.name)
    item.children = item.children.filter(
      (child) => child.role !== "img" || child.ref || child.children.length > 0,
    );
  if (item.name)
    item.children = item.children.filter(({ role, name }) => role !== "text" || !GLYPH.test(name));
  if (item.role === "slider")
    item.children = item.children.filter((thumb) => thumb.role !== "clickable" || thumb.name);
  const [only, ...others] = item.children;
  if (item.role === "combobox" && !item.value && only?.role === "text" && others.length === 0) {
    [item.value, item.children] = [only.name, []];
  }
}

/** Completes an element that answers the pointer and has no role that says so. @param {Item} item */
export function asClickable(item) {
  const el = /** @type {Element} */ (item.node);
  const states = ["current", "pressed", "checked", "disabled"].filter(
    (state) => (attr(el, `aria-${state}`) ?? "false") !== "false",
  );
  item.states = [...new Set([...(item.states ?? []), ...states])];
  if (item.name && item.role !== "row" && !REGIONS.has(item.role))
    item.children = beyond(item.name, item.children);
  return nameByText(item);
}

/** Gives a control that says nothing else a hint at what it shows. @param {Item} item */
export function withIcon(item) {
  const silent = !item.name && item.children.length === 0;
  if (silent && !FIELDS.has(item.role) && !is(item.node, "input")) {
    item.icon = iconOf(/** @type {Element} */ (item.node), CELLS.has(item.role));
  }
  return item;
}

/**
 * @param {HTMLElement} el
 * @param {string} role
 * @returns {Item}
 */
export function containerItem(el, role) {
  const states = ["selected", "expanded", "busy", "modal"].filter((is) => attr(el, `aria-${is}`) === "true");
  const isCell = CELLS.has(role);
  if (isCell) {
    const sort = attr(el, "aria-sort");
    if (sort === "ascending" || sort === "descending") states.push(sort);
    if ((attr(el, "aria-current") ?? "false") !== "false") states.push("current");
    if (role === "gridcell" && isDisabled(el)) states.push("disabled");
  }
  return {
    role,
    name: isCell && !is(el, "button") ? "" : nameOf(el, role),
    node: el,
    ref: REGIONS.has(role),
    states,
    value: role === "progressbar" || role === "meter" ? contentOf(el, role) : "",
    level: role === "heading" ? levelOf(el) : undefined,
    rows: unrenderedRows(el, role),
    children: [],
  };
}
