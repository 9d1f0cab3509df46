// Tells a password's field from any other.

import { focused, is } from "./dom.js";
import { attached } from "./handles.js";
import { isSecret } from "./names.js";

/**
 * Whether a field is for a password, and if so whether it hides it now.
 * @param {number | null} handle Without one, it is what has the focus.
 */
export function secrecyOf(handle) {
  if (handle === null && window !== top && !document.hasFocus()) return "none";
  const el = handle === null ? focused() : attached(handle).el;
  if (!el || !isSecret(el)) return "none";
  const drawsDots = getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none";
  return drawsDots || (is(el, "input") && el.type === "password") ? "hidden" : "revealed";
}
