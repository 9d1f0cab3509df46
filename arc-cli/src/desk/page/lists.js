// Lists that change under the operator's hands. Focus and clicks follow the item, never its position.

import { h } from "./dom.js";

/** @type {WeakMap<Element, {key: string, json: string, drawing: Node}>} What each entry last showed. */
const entries = new WeakMap();

/**
 * Makes `list` show `items`. An item keeps its element for as long as its key lasts, and with that
 * its focus, selection, scroll positions and loaded images. A button also keeps its first action,
 * which must therefore depend on the key alone.
 * @template {{key: string}} Item
 * @param {HTMLElement} list
 * @param {Item[]} items An item is drawn again when its JSON changes.
 * @param {(item: Item) => HTMLElement} draw
 * @param {() => HTMLElement | undefined} [drawEmpty]
 */
export function sync(list, items, draw, drawEmpty) {
  const focused = list.contains(document.activeElement) && document.activeElement;
  const old = new Map([...list.children].map((element) => [entries.get(element)?.key, element]));
  /** @type {(key: string, json: string, make: () => Element) => Element} */
  const update = (key, json, make) => {
    const element = old.get(key);
    const last = element && entries.get(element);
    old.delete(key);
    if (element && last?.json === json) return element;
    const fresh = make();
    const drawing = fresh.cloneNode(true);
    const shown = element && last ? patch(element, last.drawing, fresh) : fresh;
    entries.set(shown, { key, json, drawing });
    return shown;
  };
  const wanted = items.map((item) => update(item.key, JSON.stringify(item), () => draw(item)));
  const empty = items.length === 0 && drawEmpty?.();
  if (empty) wanted.push(update("", empty.textContent, () => h("li", "placeholder", empty)));

  const kept = new Set(wanted);
  for (const element of [...list.children]) if (!kept.has(element)) element.remove();
  wanted.forEach((element, index) => {
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  });
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    // On the list itself Enter does nothing, and Tab goes on from here.
    if (!focused.isConnected) list.tabIndex = -1;
    (focused.isConnected ? focused : list).focus({ preventScroll: true });
  }
  if (list.hasAttribute("data-arrows")) keepOneTabStop(list);
}

/**
 * Applies to `live` what differs between two drawings of it, and so keeps what has been done to it since.
 * @template {ChildNode} Part
 * @param {Part} live
 * @param {Node} before
 * @param {Part} after
 * @returns {Part} What is in its place now.
 */
function patch(live, before, after) {
  if (before.isEqualNode(after)) return live;
  const isSamePart =
    live instanceof Element &&
    before instanceof Element &&
    after instanceof Element &&
    live.tagName === after.tagName &&
    live.ariaLabel === after.ariaLabel &&
    [live, before].every(({ childNodes }) => childNodes.length === after.childNodes.length);
  if (!isSamePart) {
    live.replaceWith(after);
    return after;
  }
  for (const name of new Set([...before.getAttributeNames(), ...after.getAttributeNames()])) {
    const value = after.getAttribute(name);
    if (value === null) live.removeAttribute(name);
    else if (value !== before.getAttribute(name)) live.setAttribute(name, value);
  }
  [...after.childNodes].forEach((child, index) => {
    patch(live.childNodes.item(index), before.childNodes.item(index), child);
  });
  return live;
}

/** @type {WeakMap<Element, Element>} */
const lastFocused = new WeakMap();

/**
 * A list with `data-arrows` is one stop for Tab, however long it is. Its value is the end to start from.
 * @param {Element} list
 */
function keepOneTabStop(list) {
  const buttons = [...list.querySelectorAll("button")];
  const stop =
    buttons.find((button) => button === lastFocused.get(list)) ??
    buttons.find((button) => button.ariaCurrent) ??
    buttons.at(list.getAttribute("data-arrows") === "last" ? -1 : 0);
  for (const button of buttons) {
    const index = button === stop ? 0 : -1;
    if (button.tabIndex !== index) button.tabIndex = index;
  }
}

for (const list of document.querySelectorAll("[data-arrows]")) {
  list.addEventListener("focusin", () => {
    if (document.activeElement) lastFocused.set(list, document.activeElement);
    keepOneTabStop(list);
  });
  list.addEventListener("keydown", (event) => stepThrough([...list.querySelectorAll("button")], event));
}

/**
 * Moves the focus among `buttons` if the key is an arrow, Home or End.
 * @param {HTMLElement[]} buttons
 * @param {Event} event
 * @returns {HTMLElement | undefined} The one that it moved to.
 */
export function stepThrough(buttons, event) {
  if (!(event instanceof KeyboardEvent) || event.altKey || event.metaKey) return undefined;
  const at = buttons.indexOf(/** @type {HTMLElement} */ (event.target));
  const [back, on] = [Math.max(at, 0) - 1, (at + 1) % buttons.length];
  const next = { ArrowLeft: back, ArrowUp: back, ArrowRight: on, ArrowDown: on, Home: 0, End: -1 }[event.key];
  const button = next === undefined ? undefined : buttons.at(next);
  if (button) event.preventDefault();
  button?.focus();
  return button;
}
