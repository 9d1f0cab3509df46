// Elements that answer the pointer although they have no role that says so.

import { attr, childrenOf, is, isElement, rectOf, shadowOf, tagOf, words } from "./dom.js";

const MAX_SUSPECTS = 500;
const MAX_RULES = 20_000;
const MAX_HANDLE_WIDTH = 12;
const HANDLERS = ["onclick", "onmousedown", "onmouseenter", "onmouseover", "onpointerdown"];

const SHADOW_HOSTS = words(`article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p
  section span`);

/** @type {WeakSet<Element>} */
const asked = new WeakSet();

/** Elements that may have a closed shadow root, which only DevTools can show. @type {Set<Element>} */
export const suspects = new Set();

/**
 * Listeners and closed roots cannot be seen from this world. The watcher, which lives in the
 * page's own, answers for them by cancelling an event.
 * @type {(el: Element, question: "arc:listens" | "arc:closed") => boolean}
 */
const watcherSays = (el, question) =>
  !EventTarget.prototype.dispatchEvent.call(el, new Event(question, { cancelable: true }));

/** @param {Element} el */
export function noteIfSuspect(el) {
  const custom = tagOf(el).includes("-");
  if (!(custom || SHADOW_HOSTS.has(tagOf(el))) || shadowOf(el)) return;
  // A root that was declared in the HTML passes the watcher by.
  const likely = () => custom || (!el.firstElementChild && !el.textContent?.trim() && hasArea(el));
  if (suspects.size < MAX_SUSPECTS && (watcherSays(el, "arc:closed") || (!asked.has(el) && likely()))) {
    suspects.add(el);
  }
}

export function takeSuspects() {
  const taken = [...suspects];
  for (const el of taken) asked.add(el);
  suspects.clear();
  return taken;
}

/** @param {Element} el */
export function hasArea(el) {
  const { width, height } = rectOf(el);
  return width > 0 && height > 0;
}

/**
 * Whether an empty element is only there to resize or scroll another: by its cursor, or as a strip along an edge.
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
export function isHandle(el, style) {
  const { width, height } = rectOf(el);
  const [thickness, length] = [Math.min(width, height), Math.max(width, height)];
  if (style.cursor.endsWith("resize")) return true;
  if (thickness > MAX_HANDLE_WIDTH) return false;
  if (style.position === "absolute" && height >= 4 * MAX_HANDLE_WIDTH) return true;
  // Some show their cursor only under the pointer, and draw nothing.
  const isBlank = style.backgroundColor === "rgba(0, 0, 0, 0)" && style.backgroundImage === "none";
  return length >= 2.5 * thickness && isBlank && !el.firstElementChild && tagOf(el) !== "svg";
}

/** @type {(el: Element) => boolean} */
export const listens = (el) =>
  !is(el, "body") &&
  !is(el, "html") &&
  (HANDLERS.some((name) => attr(el, name) !== null) || watcherSays(el, "arc:listens"));

/**
 * The like items of a list, on whose behalf an element with a listener is taken to listen.
 * @param {Element} el
 * @returns {Element[]}
 */
export function delegatesOf(el) {
  if (is(el, "table")) return [...el.tBodies].flatMap((body) => [...body.rows]);
  const items = childrenOf(el).filter(isElement);
  const kind = (/** @type {Element} */ item) => `${tagOf(item)} ${attr(item, "class")?.split(" ")[0] ?? ""}`;
  if (is(el, "ul") || is(el, "ol") || is(el, "tbody")) return items;
  const alike = items.length > 1 && items.every((item) => kind(item) === kind(items[0]));
  return alike && getComputedStyle(items[0]).display !== "inline" ? items : [];
}

/** @type {WeakMap<CSSStyleSheet, { count: number, selectors: string[] }>} */
const hoverSelectors = new WeakMap();

/** The elements over which a style sheet reveals something else, as in `.menu:hover .items`. */
export function hoverTargets() {
  /** @type {Set<Element>} */
  const targets = new Set();
  for (const sheet of document.styleSheets) {
    try {
      let known = hoverSelectors.get(sheet);
      if (known?.count !== sheet.cssRules.length) {
        known = { count: sheet.cssRules.length, selectors: revealers(sheet.cssRules) };
        hoverSelectors.set(sheet, known);
      }
      for (const selector of known.selectors) {
        for (const el of document.querySelectorAll(selector)) targets.add(el);
      }
    } catch {
      // The sheet is another origin's, or the selector makes no sense without its tail.
    }
  }
  return targets;
}

/**
 * @param {CSSRuleList} rules
 * @returns {string[]}
 */
function revealers(rules) {
  return [...rules].slice(0, MAX_RULES).flatMap((any) => {
    const rule = /** @type {CSSStyleRule} */ (any);
    if (rule.selectorText === undefined) return rule.cssRules ? revealers(rule.cssRules) : [];
    if (!rule.selectorText.includes(":hover")) return [];
    const { display, visibility } = rule.style;
    if ((!display || display === "none") && visibility !== "visible") return [];
    return rule.selectorText
      .split(",")
      .flatMap((part) => /^([^()]*[\w\]]):hover[\s>+~]+\S/.exec(part)?.[1] ?? []);
  });
}
