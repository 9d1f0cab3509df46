// The text of editors: editable elements, and those that take keys in a tiny field and draw their text elsewhere.

import { attr, isElement, isRendered, isText, parentOf, rectOf, rootOf, tagOf } from "./dom.js";

const MAX_EDITOR_DEPTH = 3;
const MAX_EDITOR_PARTS = 100;

/** For each root, the view of each field that has one. @type {Map<Node, Map<Element, Element>>} */
const viewsByRoot = new Map();

/** Call this before reading a document that may have changed. */
export const forgetEditors = () => viewsByRoot.clear();

/** @param {Document | ShadowRoot} root */
export function editorViews(root) {
  let views = viewsByRoot.get(root);
  if (!views) {
    views = new Map();
    for (const field of root.querySelectorAll("textarea, [role=textbox]:not(input, [contenteditable])")) {
      const view = attr(field, "aria-hidden") === "true" ? undefined : findView(field);
      if (view) views.set(field, view);
    }
    viewsByRoot.set(root, views);
  }
  return views;
}

/** The element that draws a field's text, if the field does not. @type {(field: Element) => Element | undefined} */
export const viewOf = (field) => editorViews(rootOf(field)).get(field);

/** @param {Element} field */
function findView(field) {
  if (!/absolute|fixed/.test(getComputedStyle(field).position) || !isRendered(field)) return undefined;
  const { width, height } = rectOf(field);
  let outer = parentOf(field);
  for (let depth = 0; outer && depth < MAX_EDITOR_DEPTH && tagOf(outer) !== "body"; depth++) {
    // The nearest come first.
    const parts = [...outer.children];
    for (let at = 0; at < parts.length && at < MAX_EDITOR_PARTS; at++) {
      const part = parts[at];
      if (part === field || part.matches("input, textarea, [role=textbox]")) continue;
      const box = rectOf(part);
      const drawsText = tagOf(part) === "pre" || getComputedStyle(part).cursor === "text";
      // A field that is as large as the view lies over it, and holds all of the text itself.
      const larger = box.width > 4 * width || box.height > 1.5 * height;
      if (drawsText && box.height > 0 && !part.contains(field)) return larger ? part : undefined;
      parts.push(...[...part.children].slice(0, MAX_EDITOR_PARTS));
    }
    // The editor is the first box around its field.
    if (rectOf(outer).height > height) return undefined;
    outer = parentOf(outer);
  }
  return undefined;
}

/**
 * The lines that a view draws, from the top. Editors reuse their lines in any order.
 * @param {Element} view
 */
export function drawnText(view) {
  /** @type {{ top: number, height: number, text: string }[]} */
  const lines = [];
  const { left } = rectOf(view);
  /** @param {Node} node */
  const read = (node) => {
    if (isElement(node) && isRendered(node)) node.childNodes.forEach(read);
    if (!isText(node)) return;
    const range = new Range();
    range.selectNodeContents(node);
    const [box] = range.getClientRects();
    const isLineNumber = box && box.right <= left + 1 && /^\d+$/.test(node.data);
    if (!box || isLineNumber) return;
    const line = lines.findLast(({ top }) => Math.abs(top - box.top) < box.height / 2);
    if (line) line.text += node.data;
    else lines.push({ top: box.top, height: box.height, text: node.data });
  };
  read(view);
  lines.sort((a, b) => a.top - b.top);
  const pitch = Number.parseFloat(getComputedStyle(view).lineHeight);
  const spaced = lines.map(({ top, height, text }, index) => {
    const above = lines[index - 1];
    if (!above || above.text.includes("\n")) return text;
    return "\n".repeat(Math.max(Math.round((top - above.top) / (pitch || height * 1.2)), 1)) + text;
  });
  return spaced.join("").replaceAll("\u00a0", " ").replaceAll("\u200b", "").trimEnd();
}

/**
 * The lines of an editable element. `innerText` would double the break after a paragraph or an empty line,
 * and take a placeholder for content.
 * @param {Element} root
 */
export function editedText(root) {
  let [text, isLineOpen] = ["", false];
  const endLine = () => {
    text += "\n";
    isLineOpen = false;
  };
  /** @type {(el: Element) => void} */
  const read = (el) => {
    const { display, visibility, whiteSpaceCollapse } = getComputedStyle(el);
    if (display === "none" || (el !== root && attr(el, "aria-hidden") === "true")) return;
    if (tagOf(el) === "br") return endLine();
    const isBlock = !/^(inline|contents|table-cell|ruby)/.test(display);
    if (isBlock && isLineOpen) endLine();
    if (display === "table-cell" && isLineOpen) text += "\t";
    for (const child of el.childNodes) {
      if (isElement(child)) read(child);
      if (!isText(child) || visibility !== "visible") continue;
      const collapsed = () =>
        child.data.replace(/[ \t\n]+/g, (_, at) => (at === 0 && !isLineOpen ? "" : " "));
      const piece = whiteSpaceCollapse === "collapse" ? collapsed() : child.data;
      text += piece;
      if (piece) isLineOpen = !piece.endsWith("\n");
    }
    if (isBlock && isLineOpen) endLine();
  };
  read(root);
  return text
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .trim();
}
