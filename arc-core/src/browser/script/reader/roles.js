// Roles and states, as Chromium's accessibility tree has them.

import { attr, closest, is, matches, memoised, parentOf, tagOf, words } from "./dom.js";

export const CONTROLS = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
  option radio searchbox slider spinbutton switch tab textbox treeitem`);

/** They hold a value, and are labelled from outside. */
export const FIELDS = words("combobox listbox searchbox slider spinbutton textbox");

export const TOGGLES = words("checkbox menuitemcheckbox menuitemradio radio switch");

/** They get a ref, so that a subtree or a screenshot can be asked for. */
export const REGIONS = words(`alertdialog application canvas complementary dialog figure form grid iframe img
  main navigation region table tabpanel treegrid video`);

export const CELLS = words("cell columnheader gridcell rowheader");

const STRUCTURE = words(`alert article banner blockquote contentinfo group heading list listitem log menu
  menubar meter progressbar radiogroup row search status tablist timer toolbar tooltip tree`);

/** Roles that an author may give, and that say nothing worth a line. */
const SILENT = words("generic none paragraph presentation rowgroup separator");

/** @type {Map<string, string>} */
const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    audio: "audio",
    blockquote: "blockquote",
    button: "button",
    canvas: "canvas",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    progress: "progressbar",
    search: "search",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    th: "columnheader",
    tr: "row",
    ul: "list",
    video: "video",
  }),
);

/** @type {Map<string, string>} */
const BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

/** @type {(el: Element) => boolean} */
export const isEditableRoot = (el) =>
  /** @type {HTMLElement} */ (el).isContentEditable === true &&
  (is(el, "body") || (!is(el, "html") && !el.parentElement?.isContentEditable));

/**
 * One of a fixed set of words, never the page's own text. Empty if the element has no role.
 * @type {(el: Element) => string}
 */
export const roleOf = memoised((el) => {
  for (const given of attr(el, "role")?.toLowerCase().split(/\s+/) ?? []) {
    if (given === "image") return "img";
    if ([CONTROLS, REGIONS, CELLS, STRUCTURE].some((known) => known.has(given))) return given;
    if (SILENT.has(given) && !CONTROLS.has(nativeRole(el))) return "";
  }
  return nativeRole(el);
});

/** @param {Element} el */
function nativeRole(el) {
  const tag = tagOf(el);
  if (is(el, "input")) return el.list ? "combobox" : (BY_INPUT_TYPE.get(el.type) ?? "textbox");
  if (is(el, "select")) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return (attr(el, "href") ?? attr(el, "xlink:href")) === null ? "" : "link";
  if (tag === "img") return attr(el, "alt") === "" ? "" : "img";
  if (tag === "svg") return attr(el, "aria-label") || el.querySelector(":scope > title") ? "img" : "";
  if (tag === "section") return attr(el, "aria-label") || attr(el, "aria-labelledby") ? "region" : "";
  if (tag === "td" && el.closest("table")?.role?.endsWith("grid")) return "gridcell";
  if (/^h[1-6]$/.test(tag)) return "heading";
  return BY_TAG.get(tag) ?? (isEditableRoot(el) ? "textbox" : "");
}

/** @type {(el: Element) => number} */
export const levelOf = (el) => Number(attr(el, "aria-level") ?? tagOf(el)[1]) || 2;

/** @type {(el: Element) => boolean} */
export const isDisabled = (el) =>
  matches(el, ":disabled") || closest(el, (at) => attr(at, "aria-disabled") === "true") !== null;

/** @type {(el: Element) => boolean} */
export const isReadOnly = (el) =>
  ((is(el, "input") || is(el, "textarea")) && el.readOnly) || attr(el, "aria-readonly") === "true";

/** @param {Element} el */
export function checkedState(el) {
  if (is(el, "input") && (el.type === "checkbox" || el.type === "radio")) {
    if (el.indeterminate) return "mixed";
    return el.checked ? "checked" : "unchecked";
  }
  const given = attr(el, "aria-checked");
  if (given === "mixed") return given;
  return given === "true" ? "checked" : "unchecked";
}

/**
 * @param {Element} el
 * @param {string} role
 */
export function statesOf(el, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => (attr(el, `aria-${name}`) ?? "false") !== "false";
  if (TOGGLES.has(role)) states.push(checkedState(el));
  if (is(el, "input") && /^(color|date|datetime-local|file|month|time|week)$/.test(el.type)) {
    states.push(el.type);
  }
  const isEditor = isEditableRoot(el) && attr(el, "role") === null;
  if (is(el, "textarea") || isEditor || aria("multiline")) states.push("multiline");
  if (is(el, "select") ? el.multiple : aria("multiselectable")) states.push("multiple");
  if (role.startsWith("menuitem") && aria("haspopup")) states.push("submenu");
  else if (role !== "combobox" && aria("haspopup")) states.push("haspopup");
  const details = is(el, "summary") ? parentOf(el) : null;
  if (details) states.push(attr(details, "open") === null ? "collapsed" : "expanded");
  else if (attr(el, "aria-expanded") !== null) states.push(aria("expanded") ? "expanded" : "collapsed");
  if (is(el, "option") ? el.selected : aria("selected")) states.push("selected");
  states.push(...["pressed", "current", "busy"].filter(aria));
  if (isDisabled(el)) states.push("disabled");
  if (isReadOnly(el)) states.push("readonly");
  if (attr(el, "required") !== null || aria("required")) states.push("required");
  if (aria("invalid") || matches(el, "input:user-invalid, textarea:user-invalid")) states.push("invalid");
  return states;
}
