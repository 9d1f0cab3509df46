// Making and updating elements. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/** Outlines on a 24 × 24 grid. */
const ICONS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  expand: "M14 4h6v6M10 20H4v-6M20 4l-6.5 6.5M4 20l6.5-6.5",
  eye: "M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 16.5h6",
  folder: "M3 6h6.5l2 2.5H21V19H3z",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  image: "M3.5 5h17v14h-17zM3.5 16l5-5 5 5 2.5-2.5 4.5 4.5M15.5 9v.1",
  note: "M4 5h16v11H10l-4.5 4v-4H4z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20.5c1-7 14-7 15 0",
  play: "M8 5.5v13L18.5 12z",
  reload: "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 8.5M19.5 4v4.5H15",
  server: "M3.5 4.5h17v6h-17zM3.5 13.5h17v6h-17zM7 7.5h.1M7 16.5h.1",
  shield: "M12 3 4.5 6v6c0 4.5 3.2 7.7 7.5 9 4.3-1.3 7.5-4.5 7.5-9V6z",
  stop: "M7 7h10v10H7z",
  time: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7.5V12l3 2",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes A string is the class.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) if (value) element.setAttribute(name, value);
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {() => unknown} action While its promise is pending, the button is busy.
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = h("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await reporting(action);
    element.ariaBusy = null;
  });
  return element;
}

/** @type {(name: Icon, label: string, action: () => unknown) => HTMLButtonElement} */
export const iconButton = (name, label, action) =>
  button({ class: "icon-button", "aria-label": label, title: label }, action, icon(name));

/** @param {Icon} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

/** @type {(name: Icon, title: string, advice: string, command?: string) => HTMLElement} */
export const emptyState = (name, title, advice, command) =>
  h("div", "empty", icon(name), h("h3", "", title), h("p", "", advice), command && h("code", "", command));

/** @param {string} at */
export function time(at) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : /** @type {const} */ ({ month: "short", day: "numeric" });
  const shown = date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: at, title: date.toLocaleString() }, shown);
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes `list` show `items`. An element whose item has not changed is left alone, so that focus,
 * selection and loaded images survive.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @param {() => HTMLElement} [drawEmpty]
 */
export function sync(list, items, draw, drawEmpty) {
  const old = new Map([...list.children].map((element) => [drawnFrom.get(element), element]));
  /** @type {(key: string, make: () => Element) => Element} */
  const reuse = (key, make) => {
    const element = old.get(key) ?? make();
    old.delete(key);
    drawnFrom.set(element, key);
    return element;
  };
  const wanted = items.map((item) => reuse(JSON.stringify(item), () => draw(item)));
  if (items.length === 0 && drawEmpty) {
    const placeholder = h("li", "placeholder", drawEmpty());
    wanted.push(reuse(placeholder.textContent, () => placeholder));
  }
  keepingFocus(list, () => {
    for (const element of old.values()) element.remove();
    wanted.forEach((element, index) => {
      if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    });
  });
}

/**
 * If `change` replaces the focused button, focus goes to the one that takes its place.
 * @param {HTMLElement} list
 * @param {() => void} change
 */
function keepingFocus(list, change) {
  const focusable = () => [...list.querySelectorAll("button")];
  const place = focusable().indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  change();
  if (place < 0 || list.contains(document.activeElement)) return;
  const buttons = focusable();
  (buttons[place] ?? buttons.at(-1))?.focus({ preventScroll: true });
}

/**
 * Keeps a scroller at its end across `change`, unless the reader has scrolled away from there.
 * @param {HTMLElement} scroller
 * @param {() => void} change
 */
export function followingEnd(scroller, change) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  change();
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

/**
 * Draws the eye to what an agent pointed at, which may have been on show already.
 * @param {HTMLElement} element
 */
export function flash(element) {
  element.classList.remove("flash");
  element.getBoundingClientRect(); // A layout in between restarts the animation.
  element.classList.add("flash");
}

let toastTimer = 0;

/**
 * Runs `action`, and tells the operator if it fails.
 * @param {() => unknown} action
 */
export async function reporting(action) {
  try {
    await action();
  } catch (error) {
    const toast = byId("toast");
    toast.textContent = error instanceof Error ? error.message : String(error);
    toast.hidden = false;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), 8000);
  }
}
