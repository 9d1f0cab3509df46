// Gets a field ready for a value, and tells the host which input will put it there.

import { reach } from "./aim.js";
import { attr, clip, contains, documentOf, focused, is, squeeze } from "./dom.js";
import { attached, Refusal, unchanged } from "./handles.js";
import { isTextField } from "./keys.js";
import { isSecret } from "./names.js";
import { checkedState, isReadOnly, roleOf, TOGGLES } from "./roles.js";
import { isCodeEditor } from "./widgets.js";

/** Fields that are operated through a picker, with the form that their value has. */
const PICKED = new Map(
  Object.entries({
    color: "#rrggbb",
    date: "YYYY-MM-DD",
    "datetime-local": "YYYY-MM-DDThh:mm",
    month: "YYYY-MM",
    range: "a number",
    time: "hh:mm",
    week: "YYYY-Www",
  }),
);

/**
 * @typedef {"type" | "select" | "fill"} Verb
 * @typedef {{ by: "nothing" | "click" | "arrows" }
 *   | { by: "key", key: string }
 *   | { by: "options", filters: boolean }
 *   | { by: "text", field: "line" | "lines" | "editor", suggests?: boolean }} Input
 */

/** Finishes a choice that the keyboard did not make. @type {(() => void) | undefined} */
let fallback;

/**
 * Checks that the field can take the texts, of which only a list takes several. Returns the step that
 * prepares it, and only that step touches the page.
 * @param {HTMLElement} el
 * @param {string[]} texts
 * @param {Verb} verb
 * @returns {() => Input}
 */
function plan(el, texts, verb) {
  const [role, [text]] = [roleOf(el), texts];
  if (is(el, "input") && el.type === "file") throw new Refusal("upload");
  if (is(el, "select") && verb !== "type") {
    if (texts.length > 1 && !el.multiple) throw new Refusal("malformed", { form: "one option" });
    return () => choose(el, optionsOf(el, texts));
  }
  const takesText = isTextField(el) || el.isContentEditable || isCodeEditor(el);
  if (picksFromList(el, verb)) return () => ({ by: "options", filters: takesText && !isReadOnly(el) });
  if (verb === "select") throw new Refusal("not_a_select");
  if (TOGGLES.has(role) && verb === "fill") return planToggle(el, role, text);
  if (is(el, "input") && PICKED.has(el.type)) return planPicked(el, text);
  if (role === "slider" && !takesText) return planSlider(el, text);
  if (!takesText) throw new Refusal("not_a_field");
  if (is(el, "input") && el.type === "number") checkForm(el, text, "a number");
  // Such a field often keeps only what is then chosen from its list.
  return () => ({ ...selectContent(el), suggests: verb === "fill" && picksFromList(el, "select") });
}

/**
 * Whether the value goes in by a click on one of the options that the page draws.
 * @param {HTMLElement} el
 * @param {Verb} verb
 */
function picksFromList(el, verb) {
  if (is(el, "select") || !/combobox|listbox/.test(roleOf(el)) || (is(el, "input") && el.list)) return false;
  return (
    verb === "select" || (verb === "fill" && (!isTextField(el) || isReadOnly(el)) && !el.isContentEditable)
  );
}

/**
 * Refuses a field before any of its form is filled, as far as can be told.
 * @param {number} handle
 * @param {string[]} texts
 * @param {Verb} verb
 * @param {boolean} afterChoice A choice may enable a later field, or fill its list.
 */
export function checkField(handle, texts, verb, afterChoice) {
  const el = unchanged(handle);
  plan(el, texts, verb);
  const picks = picksFromList(el, verb);
  if (!afterChoice && !picks && isReadOnly(el)) throw new Refusal("read_only");
  const point = afterChoice ? null : reach(el).point;
  if (is(el, "select") && (!afterChoice || el.length > 1)) optionsOf(el, texts);
  return { point, isChoice: picks || is(el, "select") || TOGGLES.has(roleOf(el)) };
}

/**
 * Filling one field may change the row of the next, so only `checkField` compares that.
 * @param {number} handle
 * @param {string[]} texts
 * @param {Verb} verb
 */
export const prepareField = (handle, texts, verb) => plan(attached(handle).el, texts, verb)();

/**
 * What a field holds if that is not what it was given, as after a mask or a `maxlength`.
 * @param {number} handle
 * @param {string} text
 */
export function mismatch(handle, text) {
  const { el } = attached(handle);
  const role = roleOf(el);
  if (TOGGLES.has(role)) {
    const held = String(checkedState(el) === "checked");
    return held === text.trim().toLowerCase() ? null : held;
  }
  if (role === "slider") {
    const held = is(el, "input") ? el.value : attr(el, "aria-valuenow");
    return Number(held) === Number(text) ? null : held;
  }
  const told = (is(el, "input") || is(el, "textarea")) && !isSecret(el) && !isCodeEditor(el);
  return told && squeeze(el.value) !== squeeze(text) ? clip(el.value, 80) : null;
}

/** @param {HTMLElement} el */
function takeFocus(el) {
  reach(el);
  if (isReadOnly(el)) throw new Refusal("read_only");
  isSecret(el);
  el.focus({ preventScroll: true });
  // Text must never land in another field than the one that was named.
  const holder = focused();
  if (!contains(el, holder) && !(el.isContentEditable && holder && contains(holder, el))) {
    throw new Refusal("unfocused");
  }
}

/**
 * @param {HTMLElement} el
 * @returns {Input}
 */
function selectContent(el) {
  takeFocus(el);
  // An editor keeps a selection of its own, over more text than it draws.
  if (isCodeEditor(el)) return { by: "text", field: "editor" };
  if (is(el, "input") || is(el, "textarea")) el.select();
  else documentOf(el).getSelection()?.selectAllChildren(el);
  return { by: "text", field: is(el, "input") ? "line" : "lines" };
}

/** After several paragraphs are inserted, the browser leaves the caret short of their end. @param {HTMLElement} el */
export function caretToEnd(el) {
  if (el.isContentEditable && contains(el, focused()))
    documentOf(el).getSelection()?.modify("move", "forward", "documentboundary");
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 * @param {string} form
 */
function checkForm(input, text, form) {
  const trial = document.createElement("input");
  Object.assign(trial, { type: input.type, min: input.min, max: input.max, step: input.step, value: text });
  const kept = input.type === "range" ? Number(trial.value) === Number(text) : trial.value !== "" || !text;
  if (!kept || (input.type === "color" && trial.value !== text.toLowerCase())) {
    throw new Refusal("malformed", { form });
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 * @returns {() => Input}
 */
function planPicked(input, text) {
  const [min, max, step] = [Number(input.min), Number(input.max || 100), Number(input.step) || 1];
  const range = input.type === "range" ? ` from ${min} to ${max}, in steps of ${step}` : "";
  checkForm(input, text, PICKED.get(input.type) + range);
  return () => {
    takeFocus(input);
    input.value = text;
    signalChange(input);
    return { by: "nothing" };
  };
}

/**
 * @param {HTMLElement} slider
 * @param {string} text
 * @returns {() => Input}
 */
function planSlider(slider, text) {
  const [min, max] = [
    Number(attr(slider, "aria-valuemin") ?? 0),
    Number(attr(slider, "aria-valuemax") ?? 100),
  ];
  const value = text.trim() ? Number(text) : Number.NaN;
  if (!(value >= min && value <= max))
    throw new Refusal("malformed", { form: `a number from ${min} to ${max}` });
  return () => {
    takeFocus(slider);
    return { by: "arrows" };
  };
}

/** @param {Element} el */
function signalChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * @param {HTMLElement} el
 * @param {string} role
 * @param {string} text
 * @returns {() => Input}
 */
function planToggle(el, role, text) {
  const wanted = text.trim().toLowerCase();
  if (wanted !== "true" && wanted !== "false") throw new Refusal("malformed", { form: '"true" or "false"' });
  if (role.endsWith("radio") && wanted === "false" && checkedState(el) === "checked") {
    throw new Refusal("malformed", { form: '"true": a radio button is cleared by choosing another' });
  }
  const goal = wanted === "true" ? "checked" : "unchecked";
  return () => ({ by: checkedState(el) === goal ? "nothing" : "click" });
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} text
 */
function optionOf(select, text) {
  const [options, label] = [[...select.options], squeeze(text)];
  const option =
    options.find((any) => squeeze(any.label) === label) ??
    options.find((any) => any.value === text) ??
    options.find((any) => squeeze(any.label).toLowerCase() === label.toLowerCase());
  if (!option)
    throw new Refusal("no_option", { options: options.slice(0, 20).map((any) => clip(any.label, 60)) });
  if (option.matches(":disabled") && !select.matches(":disabled")) throw new Refusal("disabled_option");
  return option;
}

/**
 * An empty text clears a list that takes several.
 * @param {HTMLSelectElement} select
 * @param {string[]} texts
 */
function optionsOf(select, texts) {
  const clears = select.multiple && texts.join("") === "" && ![...select.options].some((any) => !any.value);
  return clears ? [] : texts.map((text) => optionOf(select, text));
}

/**
 * Stands silently on a neighbour, so that one trusted arrow key makes the choice.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 * @returns {Input}
 */
function choose(select, options) {
  // A menu that is open would take the key, and put its own choice back when it closes.
  if (select.matches(":is(:open)")) select.blur();
  takeFocus(select);
  const [all, [option]] = [[...select.options], options];
  if (all.every((any) => any.selected === options.includes(any))) return { by: "nothing" };
  const usable = all.filter((any) => !any.matches(":disabled") && getComputedStyle(any).display !== "none");
  const at = usable.indexOf(option);
  const neighbour = usable[at > 0 ? at - 1 : 1];
  const set = () => {
    if (select.multiple) for (const any of all) any.selected = options.includes(any);
    else select.selectedIndex = option.index;
    signalChange(select);
  };
  // On macOS an arrow key opens the menu instead, and in a list box it starts from a cursor of its own.
  if (roleOf(select) === "listbox" || at < 0 || !neighbour || navigator.platform.startsWith("Mac")) {
    set();
    return { by: "nothing" };
  }
  select.selectedIndex = neighbour.index;
  fallback = set;
  const made = () => {
    fallback = undefined;
  };
  select.ownerDocument.defaultView?.addEventListener("input", made, { capture: true, once: true });
  return { by: "key", key: at > 0 ? "ArrowDown" : "ArrowUp" };
}

export function confirmChoice() {
  const finish = fallback;
  fallback = undefined;
  finish?.();
}
