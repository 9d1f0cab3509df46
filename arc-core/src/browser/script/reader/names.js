// Accessible names and values. This is the only file that reads a field's content into the tree.

import {
  attr,
  childrenOf,
  displayOf,
  is,
  isElement,
  isRendered,
  isText,
  matches,
  rootOf,
  squeeze,
  tagOf,
  words,
} from "./dom.js";
import { drawnText, editedText, viewOf } from "./editors.js";
import { CELLS, CONTROLS, isEditableRoot, roleOf } from "./roles.js";
import { isLoneLetter, legible, Spacer } from "./spacing.js";
import { watchPassword } from "./typed.js";

const MAX_NAME_WORK = 2000;
const MAX_NAME_DEPTH = 100;

export const NAMED_BY_CONTENT = words(`button checkbox heading link menuitem menuitemcheckbox menuitemradio
  option radio switch tab tooltip treeitem`);

export const UNSEEN = words("datalist defs desc head noscript script style symbol template title");

/** A field stays secret when "show password" turns it into a text field. @type {WeakSet<Element>} */
const secrets = new WeakSet();

/** `element.labels` searches the whole document each time. @type {Map<Node, Map<Element, Element[]>>} */
const labelsByRoot = new Map();

/** Call this before reading a document that may have changed. */
export const forgetLabels = () => labelsByRoot.clear();

/** @param {Element} el */
export function labelsOf(el) {
  const root = rootOf(el);
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = new Map();
    for (const label of root.querySelectorAll("label")) {
      const control = label.control;
      if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
    }
    labelsByRoot.set(root, labels);
  }
  return labels.get(el) ?? [];
}

/** @param {Element} el */
export function isSecret(el) {
  if (!is(el, "input") && !is(el, "textarea")) return false;
  const secret =
    el.type === "password" ||
    // A combobox says this only to keep the browser from filling it in.
    (/password/i.test(attr(el, "autocomplete") ?? "") && attr(el, "role") !== "combobox") ||
    /^(disc|circle|square)$/.test(getComputedStyle(el).getPropertyValue("-webkit-text-security"));
  if (secret && !secrets.has(el)) watchPassword(el);
  if (secret) secrets.add(el);
  return secrets.has(el);
}

/**
 * What a field holds, unless it is a password.
 * @param {Element} el
 * @param {string} role
 */
export function contentOf(el, role) {
  if (isSecret(el)) return "";
  if (is(el, "select")) return [...el.selectedOptions].map((option) => option.label).join(", ");
  const view = role === "textbox" ? viewOf(el) : undefined;
  if (view) return drawnText(view);
  if (is(el, "textarea")) return el.value;
  if (is(el, "input")) return NAMED_BY_CONTENT.has(role) ? "" : el.value;
  if (is(el, "progress") || is(el, "meter")) return attr(el, "value") ?? "";
  if (isEditableRoot(el)) return editedText(el);
  return attr(el, "aria-valuetext") ?? attr(el, "aria-valuenow") ?? "";
}

/**
 * @typedef {object} Naming
 * @property {Element} subject
 * @property {boolean} followed Inside `aria-labelledby` or a label, which are not followed twice.
 * @property {boolean} hidden Inside a hidden label, whose hidden parts count.
 * @property {number} depth
 * @property {Spacer} spacer
 */

/**
 * @param {Element} el
 * @param {string} role
 */
export function nameOf(el, role) {
  const naming = { subject: el, followed: false, hidden: false, depth: 0, spacer: new Spacer() };
  const name =
    legible(givenName(el, naming)).trim() ||
    legible(NAMED_BY_CONTENT.has(role) ? innerName(el, naming) : "").trim() ||
    attr(el, "title")?.trim() ||
    attr(el, "placeholder") ||
    attr(el, "aria-placeholder");
  return squeeze(legible(name ?? ""));
}

/**
 * The name that the author gave outright.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function givenName(el, naming) {
  const joined = (/** @type {(Element | null)[]} */ labels) =>
    squeeze(labels.map((label) => (label ? labelText(label, naming) : "")).join(" "));
  const ids = naming.followed ? null : attr(el, "aria-labelledby");
  const named =
    (ids && joined(ids.split(/\s+/).map((id) => rootOf(el).getElementById(id)))) ||
    attr(el, "aria-label")?.trim() ||
    (!naming.followed && "labels" in el && joined(labelsOf(el).filter(isShownLabel)));
  if (named) return named;
  if (is(el, "input")) return buttonText(el);
  if (is(el, "img")) return attr(el, "alt") ?? "";
  if (is(el, "option")) return el.label;
  if (el.localName === "svg") return el.querySelector(":scope > title")?.textContent ?? "";
  const captioned = is(el, "fieldset") || is(el, "table");
  return captioned ? joined([el.querySelector(":scope > legend, :scope > caption")]) : "";
}

/** @type {(label: Element) => boolean} */
const isShownLabel = (label) => isRendered(label) || getComputedStyle(label).display === "contents";

/** @param {HTMLInputElement} input */
function buttonText(input) {
  if (isSecret(input)) return "";
  if (input.type === "image") return input.alt || input.value || input.title || "Submit";
  if (input.type === "submit") return attr(input, "value") ?? "Submit";
  if (input.type === "reset") return attr(input, "value") ?? "Reset";
  if (input.type === "file") return "Choose File";
  return input.type === "button" ? input.value : "";
}

/**
 * @param {Element} label
 * @param {Naming} naming
 */
function labelText(label, naming) {
  const inside = { ...naming, followed: true, hidden: !isShownLabel(label), spacer: new Spacer() };
  return label === naming.subject
    ? givenName(label, inside) || innerName(label, inside)
    : partOf(label, inside);
}

/**
 * What one element adds to the name of another.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function partOf(el, naming) {
  const role = roleOf(el);
  const isField = CONTROLS.has(role) && !NAMED_BY_CONTENT.has(role);
  if (isField && (matches(el, "input, select, textarea") || attr(el, "aria-valuenow"))) {
    return ` ${contentOf(el, role) || givenName(el, { ...naming, followed: true })} `;
  }
  const given = CELLS.has(role) ? "" : givenName(el, naming);
  if (given) return ` ${given} `;
  const inner = innerName(el, naming);
  return inner.trim() || !role ? inner : ` ${attr(el, "title") ?? ""} `;
}

/**
 * @param {Element} el
 * @param {Naming} naming
 */
function innerName(el, naming) {
  if (naming.depth > MAX_NAME_DEPTH || is(el, "textarea")) return "";
  const deeper = { ...naming, depth: naming.depth + 1 };
  const visible = naming.hidden || displayOf(el).visible;
  const { spacer } = naming;
  let text = spacer.next(generated(el, "::before"));
  for (const child of childrenOf(el)) {
    if (text.length > MAX_NAME_WORK) break;
    if (isText(child) && visible) text += spacer.next(child.data.slice(0, MAX_NAME_WORK), child);
    if (!isElement(child) || child === naming.subject || UNSEEN.has(tagOf(child))) continue;
    const { display } = displayOf(child);
    if (!naming.hidden && (display === "none" || attr(child, "aria-hidden") === "true")) continue;
    // The items below a tree's item are not part of its name.
    if (/^(group|menu|tree)$/.test(attr(child, "role") ?? "") && !naming.followed) continue;
    const inline = display === "inline" || display === "contents";
    const inLine = inline || display.startsWith("inline") || isLoneLetter(child);
    const breaks = is(child, "br") || is(child, "wbr") || !inLine;
    spacer.cross(!inline);
    const gap = breaks ? spacer.next(" ") : "";
    text += gap + partOf(child, deeper) + gap;
    spacer.cross(!inline);
  }
  return text + spacer.next(generated(el, "::after"));
}

/**
 * The text that a style sheet puts before or after an element.
 * @param {Element} el
 * @param {"::before" | "::after"} pseudo
 */
function generated(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  if (!style.content.includes('"') || style.display === "none") return "";
  const tokens = [...style.content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)];
  // What follows a slash is the alternative text.
  const spoken = tokens.slice(tokens.findIndex(([token]) => token === "/") + 1);
  const text = spoken.map(([, string]) => string ?? "").join("");
  const plain = text.replace(/\\(?:[0-9a-f]{1,6} ?|(.))/g, (_, escaped) => escaped ?? " ");
  return style.display === "inline" ? plain : ` ${plain} `;
}
