// Marks what the reader cannot see from its own world: listeners for the pointer or the wheel, and closed
// shadow roots. A mark is a listener that cancels the reader's question.

import { apply, defineProperty, getOwnPropertyDescriptor, listen, unbound, wrap } from "./natives.js";

const POINTER_EVENTS = [
  "click",
  "mousedown",
  "mouseup",
  "pointerdown",
  "pointerup",
  "mouseenter",
  "mouseover",
];

const cancel = unbound(Event.prototype.preventDefault);
const silence = unbound(Event.prototype.stopImmediatePropagation);
const yes = (/** @type {Event} */ question) => cancel(question);
const no = (/** @type {Event} */ question) => silence(question);

export function markElements() {
  /** @type {Record<string, boolean>} */
  const isPointerEvent = Object.create(null);
  for (const type of POINTER_EVENTS) {
    isPointerEvent[type] = true;
    const property = getOwnPropertyDescriptor(HTMLElement.prototype, `on${type}`);
    wrap(property, "set", (native, el, args) => {
      if (args[0]) listen(el, "arc:listens", yes);
      return apply(native, el, args);
    });
    if (property) defineProperty(HTMLElement.prototype, `on${type}`, property);
  }
  wrap(EventTarget.prototype, "addEventListener", (native, target, args) => {
    const type = target?.nodeType === 1 && typeof args[0] === "string" ? args[0] : "";
    if (isPointerEvent[type]) listen(target, "arc:listens", yes);
    if (type === "wheel" || type === "mousewheel") listen(target, "arc:wheel", yes);
    // Only a framework's root, which listens for everything on behalf of others, asks for this one.
    if (type === "dragexit") {
      listen(target, "arc:listens", no, true);
      listen(target, "arc:wheel", no, true);
    }
    return apply(native, target, args);
  });
  wrap(Element.prototype, "attachShadow", (native, host, args) => {
    const root = apply(native, host, args);
    if (root.mode === "closed") listen(host, "arc:closed", yes);
    return root;
  });
}
