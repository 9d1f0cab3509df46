// Gets a field ready for a value, and tells the host which input will put it there.

import { aimClick, reach } from "./aim.js";
import { clip, contains, documentOf, focused, is, squeeze } from "./dom.js";
import { attached, Refusal, unchanged } from "./handles.js";
import { isSecret } from "./names.js";
import { checkedState, isReadOnly, roleOf, TOGGLES } from "./roles.js";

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
 * @typedef {{ by: "nothing" }
 *   | { by: "click", x: number, y: number }
 *   | { by: "key", key: string }
 *   | { by: "text", multiline: boolean }} Input
 */

/** Finishes a choice that the keyboard did not make. @type {(() => void) | undefined} */
let fallback;

/**
 * Checks that the field can take the text, and returns the step that prepares it. Only that step
 * touches the page.
 * @param {HTMLElement} el
 * @param {string} text
 * @param {Verb} verb
 * @returns {() => Input}
 */
export function plan(el, text, verb) {
  const role = roleOf(el);
  if (is(el, "input") && el.type === "file") throw new Refusal("upload");
  if (is(el, "select") && verb !== "type") return () => choose(el, optionOf(el, text));
  if (verb === "select") throw new Refusal("not_a_select");
  if (TOGGLES.has(role) && verb === "fill") return planToggle(el, role, text);
  if (is(el, "input") && PICKED.has(el.type)) return planPicked(el, text);
  const field = is(el, "textarea") || (is(el, "input") && !TOGGLES.has(role) && role !== "button");
  if (!field && !el.isContentEditable) throw new Refusal("not_a_field");
  if (is(el, "input") && el.type === "number") checkForm(el, text, "a number");
  return () => selectContent(el);
}

/**
 * Refuses a form before any of it is filled, as far as can be told.
 * @param {[handle: number, text: string][]} fields
 * @param {Verb} verb
 */
export function checkFields(fields, verb) {
  // A choice may enable a later field, or fill its list.
  let afterChoice = false;
  fields.forEach(([handle, text], field) => {
    try {
      const el = unchanged(handle);
      plan(el, text, verb);
      if (!afterChoice && isReadOnly(el)) throw new Refusal("read_only");
      if (!afterChoice && field > 0) reach(el);
      if (is(el, "select") && (!afterChoice || el.length > 1)) optionOf(el, text);
      afterChoice ||= is(el, "select") || TOGGLES.has(roleOf(el));
    } catch (thrown) {
      if (thrown instanceof Refusal) Object.assign(thrown.reason, { field });
      throw thrown;
    }
  });
}

/**
 * For each field, what it holds if that is not what it was given, as after a mask or a `maxlength`.
 * @param {[handle: number, text: string][]} fields
 */
export function mismatches(fields) {
  return fields.map(([handle, text]) => {
    try {
      const { el } = attached(handle);
      if (TOGGLES.has(roleOf(el))) {
        const held = String(checkedState(el) === "checked");
        return held === text.trim().toLowerCase() ? null : held;
      }
      const told = (is(el, "input") || is(el, "textarea")) && !isSecret(el);
      return told && squeeze(el.value) !== squeeze(text) ? clip(el.value, 80) : null;
    } catch {
      return null;
    }
  });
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
  if (is(el, "input") || is(el, "textarea")) el.select();
  else documentOf(el).getSelection()?.selectAllChildren(el);
  return { by: "text", multiline: !is(el, "input") };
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
    announce(input);
    return { by: "nothing" };
  };
}

/** @param {Element} el */
function announce(el) {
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
  return () => (checkedState(el) === goal ? { by: "nothing" } : { by: "click", ...aimClick(el) });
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
 * Stands silently on a neighbour, so that one trusted arrow key makes the choice.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement} option
 * @returns {Input}
 */
function choose(select, option) {
  takeFocus(select);
  if (option.selected && select.selectedOptions.length === 1) return { by: "nothing" };
  const usable = [...select.options].filter(
    (any) => !any.matches(":disabled") && getComputedStyle(any).display !== "none",
  );
  const at = usable.indexOf(option);
  const neighbour = usable[at > 0 ? at - 1 : 1];
  const set = () => {
    select.selectedIndex = option.index;
    announce(select);
  };
  // On macOS an arrow key opens the menu instead.
  if (at < 0 || !neighbour || navigator.platform.startsWith("Mac")) {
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
