// Controls that are built from several elements: a field that takes the input, and parts that draw it.

import { hasSize, middleOf, portsAround, visiblePart } from "./clipping.js";
import {
  attr,
  boxOf,
  clip,
  closest,
  contains,
  is,
  isRendered,
  parentOf,
  rectOf,
  rootOf,
  squeeze,
  tagOf,
} from "./dom.js";
import { viewOf } from "./editors.js";
import { Refusal } from "./handles.js";
import { nameOf } from "./names.js";
import { FIELDS, isDisabled, roleOf } from "./roles.js";

const TINY_PIXELS = 4;
const MAX_SHELL_DEPTH = 4;
/** How much taller than its field a slider or a combobox may be, as with a label or several tags. */
const MAX_SHELL_GROWTH = 80;

/** @type {(box: DOMRect) => boolean} */
const isTiny = (box) => box.width <= TINY_PIXELS || box.height <= TINY_PIXELS;

/** A field's box or, if a wrapper of a pixel or so hides it from all but screen readers, that one's. @param {Element} el */
function drawnBoxOf(el) {
  const [port] = portsAround(el);
  const box = port.box();
  const side = Math.max(box.width, box.height);
  return side > 0 && side <= TINY_PIXELS ? box : boxOf(el);
}

/** Whether a field is there only to take input. @param {Element} el */
function isUndrawn(el) {
  const { opacity, clip: cut, clipPath } = getComputedStyle(el);
  return isTiny(drawnBoxOf(el)) || opacity === "0" || cut !== "auto" || clipPath !== "none";
}

/** Whether a field only passes keys to a program that keeps the text, or else holds code. @param {HTMLElement} el */
export function isCodeEditor(el) {
  if (el.isContentEditable) return roleOf(el) === "textbox" && /mono/i.test(getComputedStyle(el).fontFamily);
  const passesKeys = "editContext" in el && !!el.editContext;
  return passesKeys || !!viewOf(el) || (is(el, "textarea") && isUndrawn(el));
}

/**
 * The boxes around a field that a person takes for the field itself, innermost first.
 * @param {HTMLElement} el
 */
export function shellsOf(el) {
  const [role, view] = [roleOf(el), viewOf(el)];
  const isComposite = role === "combobox" || role === "slider" || (FIELDS.has(role) && isUndrawn(el));
  if (!view && !isComposite) return [];
  const own = drawnBoxOf(el);
  // A field in a folded panel is not stood for by the panel's heading.
  if (
    !view &&
    !isTiny(own) &&
    !visiblePart(
      own,
      [...portsAround(el)].filter((port) => port.y === "locked" && !port.isViewport),
    )
  )
    return [];
  const { x, y } = middleOf(own);
  const shells = view ? [view] : [];
  let outer = parentOf(el);
  for (let depth = 0; outer && depth < MAX_SHELL_DEPTH; depth++, outer = parentOf(outer)) {
    const box = boxOf(outer);
    const fields = [...outer.querySelectorAll("input, select, textarea")];
    const isShared = fields.some((any) => !contains(el, any) && isRendered(any) && !isUndrawn(any));
    const isTall = !view && !is(el, "textarea") && box.height > own.height + MAX_SHELL_GROWTH;
    if (isShared || isTall || /^(body|dialog|form|main)$/.test(tagOf(outer))) break;
    const isAround = box.left <= x + 2 && x - 2 <= box.right && box.top <= y + 2 && y - 2 <= box.bottom;
    if (!isTiny(box) && (view || isAround)) shells.push(outer);
    if (view && contains(outer, view)) break;
  }
  return shells;
}

/** @type {(el: Element) => boolean} */
const isOnDisplay = (el) =>
  isRendered(el) && !!visiblePart(boxOf(el), [...portsAround(el)].slice(0, 1).filter(isFolded));

/** @type {(port: import("./clipping.js").Port) => boolean} */
const isFolded = (port) => !hasSize(port.box());

/**
 * What holds the options of a list box, or of a combobox that is open.
 * @param {Element} el
 * @returns {Element[]}
 */
function listsOf(el) {
  if (roleOf(el) === "listbox") return [el];
  const ids = new Set(`${attr(el, "aria-controls") ?? ""} ${attr(el, "aria-owns") ?? ""}`.split(/\s+/));
  const named = [...ids].flatMap(
    (id) => (id && (rootOf(el).getElementById(id) ?? document.getElementById(id))) || [],
  );
  const isOpen = attr(el, "aria-expanded") === "true";
  const lists =
    named.length > 0 || !isOpen
      ? named
      : [...rootOf(el).querySelectorAll("[role=listbox]")].filter(isOnDisplay);
  // A virtual list keeps an empty box for screen readers, beside the rows that it draws.
  return lists
    .filter(isRendered)
    .flatMap((list) => (hasSize(rectOf(list)) ? list : (isOpen && parentOf(list)) || []))
    .filter(isOnDisplay);
}

/** @param {Element} list */
function optionsIn(list) {
  const slotted = [...list.querySelectorAll("slot")].flatMap((slot) =>
    slot.assignedElements({ flatten: true }),
  );
  const parts = [list, ...slotted]
    .flatMap((part) => [part, ...part.querySelectorAll("*")])
    .filter(isOnDisplay);
  const marked = parts.filter((part) => /option|treeitem/.test(roleOf(part)));
  const options = marked.length > 0 ? marked : parts.filter((part) => !part.firstElementChild);
  const labelOf = (/** @type {Element} */ option) =>
    squeeze(nameOf(option, "option") || option.textContent || "");
  return options.map((option) => ({ option, label: labelOf(option) })).filter(({ label }) => label);
}

/**
 * The option that a list box or an open combobox draws with this label.
 * @param {Element} el
 * @param {string} text
 */
export function drawnOption(el, text) {
  const [options, wanted] = [listsOf(el).flatMap(optionsIn), squeeze(text)];
  const exact = options.filter(({ label }) => label === wanted);
  const found =
    exact.length > 0 ? exact : options.filter(({ label }) => label.toLowerCase() === wanted.toLowerCase());
  if (found.length > 1) throw new Refusal("malformed", { form: "a label that only one of its options has" });
  if (!found[0])
    throw new Refusal("no_option", { options: options.slice(0, 20).map(({ label }) => clip(label, 60)) });
  if (isDisabled(found[0].option)) throw new Refusal("disabled_option");
  return /** @type {HTMLElement} */ (found[0].option);
}

/**
 * What it takes to have an option chosen.
 * @param {Element} el
 * @param {string} text
 */
export function stepToOption(el, text) {
  if (listsOf(el).length === 0 && attr(el, "aria-expanded") !== "true") return "open";
  const option = drawnOption(el, text);
  // A click would undo the choice in a list that takes several.
  const isToggle = closest(option, (at) => attr(at, "aria-multiselectable") === "true");
  if (!isSelected(option)) return hasTag(el, text) ? "probe" : "click";
  // Elsewhere the mark may only mean that the option is highlighted, so it takes a click to find out.
  return isToggle ? "done" : "probe";
}

/** @type {(option: Element) => boolean} */
const isSelected = (option) => option.closest("[aria-selected]")?.ariaSelected === "true";

/**
 * Whether a combobox draws this label beside its field. Some mark a choice in no other way.
 * @param {Element} el
 * @param {string} text
 */
function hasTag(el, text) {
  const [lists, wanted] = [listsOf(el), squeeze(text).toLowerCase()];
  const parts =
    shellsOf(/** @type {HTMLElement} */ (el))
      .at(-1)
      ?.querySelectorAll("*") ?? [];
  const isTag = (/** @type {Element} */ part) =>
    squeeze(part.textContent ?? "").toLowerCase() === wanted && !lists.some((list) => contains(list, part));
  return [...parts].some(isTag);
}

/** Closes a list that stays open for more choices, and would cover other fields. @param {HTMLElement} el */
export function leaveList(el) {
  // Escape might close a dialog around it too.
  if (attr(el, "aria-expanded") === "true") el.blur();
}

/** A slider's value before the keys that were last pressed. @type {{ el: Element, value: number, keys: number } | undefined} */
let stepped;

/**
 * The arrow keys that bring a slider without a native input to a value. The first one measures its step.
 * @param {Element} el
 * @param {number} goal
 * @param {boolean} isFirst
 */
export function keysToValue(el, goal, isFirst) {
  const value = Number(attr(el, "aria-valuenow"));
  const before = !isFirst && stepped?.el === el ? stepped : undefined;
  const step = before ? (value - before.value) / before.keys : Math.abs(goal - value);
  const keys = Math.round((goal - value) / step);
  if (!Number.isFinite(keys) || keys === 0) return null;
  stepped = { el, value, keys };
  const [less, more] = attr(el, "aria-orientation") === "vertical" ? ["Down", "Up"] : ["Left", "Right"];
  return { key: `Arrow${keys > 0 ? more : less}`, count: Math.abs(keys) };
}

/**
 * Offers text to the focused editor as a paste, which it takes without adding brackets or indentation.
 * @param {Element | null} el
 * @param {string} text
 * @returns {boolean} Whether it took it.
 */
export function paste(el, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  let [ignored, view] = [false, el?.ownerDocument.defaultView];
  const arrived = () => {
    ignored = !event.defaultPrevented;
  };
  view?.addEventListener("paste", arrived);
  el?.dispatchEvent(event);
  view?.removeEventListener("paste", arrived);
  return !!el && !ignored;
}
