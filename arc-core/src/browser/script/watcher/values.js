// A logged value as text, to some depth. No getter of the page's is run for it.

import { cut, getOwnPropertyDescriptor, NativeError, unbound } from "./natives.js";

const MAX_DEPTH = 6;

const { keys } = Object;
const { isArray } = Array;
const classOf = unbound(Object.prototype.toString);
const [eachInMap, eachInSet] = [unbound(Map.prototype.forEach), unbound(Set.prototype.forEach)];

/** @typedef {{ value: unknown, outer?: Trail }} Trail The objects that are being spelled out. */

/**
 * @param {any} value
 * @param {number} depth
 * @param {number} room
 * @param {Trail} [trail]
 * @returns {string}
 */
function spell(value, depth, room, trail) {
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value !== "object" || value === null) return cut(String(value), 0, room + 1);
  for (let at = trail; at; at = at.outer) if (at.value === value) return "[circular]";
  const kind = cut(classOf(value), 8, -1);
  const isError = value instanceof NativeError;
  if (kind === "Date" || kind === "RegExp" || kind === "URL") return `${value}`;
  if (!isError && !isArray(value) && !/^(Object|Map|Set)$/.test(kind)) return kind;
  let text = "";
  /** @type {(label: string, item: unknown) => void} */
  const add = (label, item) => {
    if (text.length + label.length > room) {
      if (cut(text, -1) !== "…") text += "…";
      return;
    }
    const spelled =
      depth < MAX_DEPTH ? spell(item, depth + 1, room - text.length, { value, outer: trail }) : "…";
    text += `${text && ", "}${label}${spelled}`;
    if (text.length > room) text += "…";
  };
  if (kind === "Map") {
    eachInMap(value, (/** @type {unknown} */ item, /** @type {unknown} */ key) =>
      add(`${spell(key, MAX_DEPTH, 40)}: `, item),
    );
  } else if (kind === "Set") {
    eachInSet(value, (/** @type {unknown} */ item) => add("", item));
  } else if (isArray(value)) {
    for (let index = 0; index < value.length && text.length <= room; index++) add("", ownValue(value, index));
  } else {
    const names = keys(value);
    for (let index = 0; index < names.length && text.length <= room; index++) {
      add(`${names[index]}: `, ownValue(value, names[index]));
    }
  }
  if (isError) return `${value.name}: ${value.message}${text && ` {${text}}`}`;
  return isArray(value) || kind === "Set" ? `[${text}]` : `{${text}}`;
}

/** @type {(owner: object, key: string | number) => unknown} */
function ownValue(owner, key) {
  const property = getOwnPropertyDescriptor(owner, key);
  return property?.get ? "(getter)" : property?.value;
}

/**
 * Nothing for a value that DevTools shows better, such as an error with its stack.
 * @param {unknown} value
 * @param {number} room About how many characters it may have.
 */
export function spelledOut(value, room) {
  try {
    const isPlain = typeof value === "object" && /^\[object (Object|Array|Map|Set)\]$/.test(classOf(value));
    return isPlain && !(value instanceof NativeError) ? spell(value, 0, room) : undefined;
  } catch {
    return undefined;
  }
}
