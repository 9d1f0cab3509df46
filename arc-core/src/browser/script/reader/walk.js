// Turns the rendered document into a tree of items: controls, text, and the structure worth a line.

import { delegatesOf, hasArea, hoverTargets, listens, noteIfSuspect } from "./clickable.js";
import {
  attr,
  childrenOf,
  clip,
  documentOf,
  focused,
  inViewport,
  is,
  isElement,
  isFrame,
  isRendered,
  isText,
  matches,
  rectOf,
  scrolls,
  squeeze,
  tagOf,
  unspaced,
} from "./dom.js";
import { contentOf, isSecret, NAMED_BY_CONTENT, nameOf, UNSEEN } from "./names.js";
import { CELLS, CONTROLS, isEditableRoot, REGIONS, roleOf, statesOf, TOGGLES } from "./roles.js";

export const MAX_NAME = 200;
const MAX_TEXT = 400;
const MAX_OPTIONS = 25;
const MAX_DEPTH = 400;
/** Something with a listener and more items than this is taken to listen on their behalf. */
const MAX_CLICKABLE_ITEMS = 12;
const MAX_WALK_MS = 4000;

/**
 * @typedef {object} Item
 * @property {string} role Empty for text.
 * @property {string} name
 * @property {Node} node
 * @property {number} [part] Which piece of a long text this is.
 * @property {boolean} [ref]
 * @property {boolean} [control] Something to operate, unlike a region.
 * @property {string[]} [states]
 * @property {string} [value]
 * @property {string[]} [options]
 * @property {number} [unlisted] How many more options there are.
 * @property {Item[]} children
 *
 * @typedef {object} Flow The items of one parent, and the run of text that has yet to become one.
 * @property {Item[]} items
 * @property {string} text
 * @property {Node | null} start
 *
 * @typedef {object} Inherited
 * @property {number} depth
 * @property {boolean} [visible]
 * @property {boolean} [verbatim] White space is kept.
 * @property {boolean} [pointer] An ancestor shows the hand already.
 * @property {boolean} [muted] The text is that of a label, and stands in its control's line.
 * @property {boolean} [owned] Inside a control, which takes the clicks.
 * @property {boolean} [whole] Not to be pruned to the viewport.
 */

/** Fewer tokens than a line can have, so that a walk never stops before its reply is full. */
export const leastTokens = (/** @type {string} */ text) => 2 + text.length / 6;

/** @type {(items: Item[]) => boolean} */
const hasControl = (items) => items.some((item) => item.control || hasControl(item.children));

/** @type {(items: Item[]) => number} */
export const sizeOf = (items) => items.reduce((size, item) => size + 1 + sizeOf(item.children), 0);

/**
 * Cuts text into items that each fit a line, between words where it can.
 * @param {string} text
 * @param {Node} node
 */
function textItems(text, node) {
  /** @type {Item[]} */
  const items = [];
  for (let start = 0; start < text.length; ) {
    let piece = text.slice(start, start + MAX_TEXT);
    const continues = start + MAX_TEXT < text.length;
    const gap = Math.max(piece.lastIndexOf(" "), piece.lastIndexOf("\n"));
    if (continues)
      piece = gap > MAX_TEXT / 2 ? piece.slice(0, gap + 1) : piece.replace(/[\ud800-\udbff]$/, "");
    start += piece.length;
    const states = continues ? ["continues"] : undefined;
    items.push({ role: "", name: piece, node, part: items.length, states, children: [] });
  }
  return items;
}

export class Walk {
  /** Set once the budget or the time has run out. */
  stopped = false;
  #deadline = performance.now() + MAX_WALK_MS;
  #focused = focused();
  #hoverTargets = hoverTargets();
  /** @type {Set<Element>} */
  #delegates = new Set();
  #verbatim = false;

  /**
   * @param {number} budget The tokens after which to stop.
   * @param {Set<Element>} [onScreen] Keeps to the viewport, and to these elements wherever their boxes lie.
   */
  constructor(budget, onScreen) {
    this.budget = budget;
    this.onScreen = onScreen;
  }

  /** @param {Element[]} roots */
  items(roots) {
    return this.#flow(roots, { depth: 0 });
  }

  /**
   * @param {Node[]} nodes
   * @param {Inherited} inherited
   */
  #flow(nodes, inherited) {
    /** @type {Flow} */
    const flow = { items: [], text: "", start: null };
    this.#nodes(nodes, flow, inherited);
    this.#flush(flow);
    return flow.items;
  }

  /**
   * @param {Node[]} nodes
   * @param {Flow} flow
   * @param {Inherited} inherited
   */
  #nodes(nodes, flow, inherited) {
    for (const node of nodes) {
      if (this.stopped) return;
      if (isElement(node)) this.#element(node, flow, inherited);
      else if (isText(node) && inherited.visible && !inherited.muted) {
        if (!flow.start && node.data.trim()) [flow.start, this.#verbatim] = [node, !!inherited.verbatim];
        flow.text += node.data;
      }
    }
  }

  /** @param {Flow} flow */
  #flush(flow) {
    if (flow.start) {
      const text = this.#verbatim ? flow.text.trim() : squeeze(flow.text);
      for (const item of textItems(text, flow.start)) flow.items.push(item);
      this.budget -= leastTokens(text);
    }
    [flow.text, flow.start] = ["", null];
  }

  /**
   * @param {HTMLElement} el
   * @param {Flow} flow
   * @param {Inherited} outer
   */
  #element(el, flow, outer) {
    if (UNSEEN.has(tagOf(el)) || attr(el, "aria-hidden") === "true" || attr(el, "inert") !== null) return;
    const style = getComputedStyle(el);
    const { display } = style;
    if (display === "none") return;
    const inline = display === "inline" || display === "contents";
    const block = is(el, "br") || !(inline || display.startsWith("inline"));
    if (block) {
      this.#flush(flow);
      if (display !== "table-cell" && this.#leavesOut(el, outer)) return;
    }
    noteIfSuspect(el);
    /** @type {Inherited} */
    const inner = {
      ...outer,
      depth: outer.depth + 1,
      visible: style.visibility === "visible",
      verbatim: style.whiteSpace.startsWith("pre"),
      pointer: style.cursor === "pointer",
    };
    if (outer.depth > MAX_DEPTH) {
      this.#flush(flow);
      flow.items.push({ role: "group", name: "", node: el, ref: true, states: ["unread"], children: [] });
      return;
    }
    const children = () => (style.contentVisibility === "hidden" ? [] : childrenOf(el));
    const items = inner.visible ? this.#own(el, style, children, outer, inner, flow) : null;
    if (items) {
      for (const item of items) flow.items.push(item);
      return;
    }
    if (!inline) flow.text += " ";
    this.#nodes(children(), flow, inner);
    if (block) this.#flush(flow);
    else if (!inline) flow.text += " ";
  }

  /**
   * @param {Element} block
   * @param {Inherited} outer
   */
  #leavesOut(block, outer) {
    this.stopped = (this.budget < 0 && !outer.owned) || performance.now() > this.#deadline;
    if (this.stopped || !this.onScreen || outer.whole || this.onScreen.has(block)) return this.stopped;
    const box = rectOf(block);
    return box.width > 0 && box.height > 0 && !inViewport(box);
  }

  /**
   * The items of an element that is more than a wrapper, or else null.
   * @param {HTMLElement} el
   * @param {CSSStyleDeclaration} style
   * @param {() => Node[]} children
   * @param {Inherited} outer
   * @param {Inherited} inner
   * @param {Flow} flow
   * @returns {Item[] | null}
   */
  #own(el, style, children, outer, inner, flow) {
    const role = roleOf(el);
    const labelled = is(el, "label") ? el.control : null;
    if (labelled && !role) {
      const kind = roleOf(labelled);
      // A styled checkbox whose input is not rendered at all is operated through its label.
      if (!isRendered(labelled) && (TOGGLES.has(kind) || attr(labelled, "type") === "file")) {
        this.#flush(flow);
        return [this.#control(labelled, kind, children, inner)];
      }
      const named = attr(labelled, "aria-label") ?? attr(labelled, "aria-labelledby");
      inner.muted = named === null && isRendered(labelled) && (el.textContent ?? "").length <= MAX_NAME;
      inner.owned = true;
      return null;
    }
    const free = !CONTROLS.has(role) && !outer.owned;
    const listening = free && listens(el);
    if (listening) for (const item of delegatesOf(el)) this.#delegates.add(item);
    const marked = (inner.pointer && !outer.pointer) || this.#hoverTargets.has(el) || this.#delegates.has(el);
    const clickable = listening || (free && marked);
    const scrollable = el !== documentOf(el).documentElement && scrolls(el, style);
    if (!role && !clickable && !scrollable) return null;
    this.#flush(flow);
    if (CONTROLS.has(role)) return [this.#control(el, role, children, inner)];
    if (isFrame(el)) return [this.#frame(el, inner)];
    const item = this.#container(el, role, children, inner);
    if (scrollable) Object.assign(item, { role: role || "group", ref: true, states: ["scrollable"] });
    if (!clickable || !this.#takesClicks(item, inner)) return simplified(item);
    return [asClickable((role === "row" && flattenedRow(item)[0]) || item)];
  }

  /**
   * @param {HTMLElement} el
   * @param {string} role
   * @param {() => Node[]} children
   * @param {Inherited} inner
   */
  #control(el, role, children, inner) {
    const name = clip(nameOf(el, role), MAX_NAME);
    const [states, value] = [statesOf(el, role), contentOf(el, role)];
    /** @type {Item} */
    const item = { role, name, node: el, ref: true, control: true, states, children: [] };
    if (isSecret(el))
      states.push("password", /** @type {HTMLInputElement} */ (el).value ? "filled" : "empty");
    if (el === this.#focused) states.push("focused");
    if (value.length > MAX_NAME) item.children = textItems(value, el);
    else if (value) item.value = value;
    if (is(el, "select")) {
      item.options = [...el.options].slice(0, MAX_OPTIONS).map((option) => clip(option.label, 60));
      item.unlisted = el.options.length - item.options.length;
    } else if (!is(el, "textarea") && !isEditableRoot(el)) {
      const owned = NAMED_BY_CONTENT.has(role);
      item.children = beyond(name, this.#flow(children(), { ...inner, owned, whole: owned, muted: false }));
    }
    this.budget -= 3 + leastTokens(name);
    return item;
  }

  /**
   * @param {HTMLIFrameElement} el
   * @param {Inherited} inner
   * @returns {Item}
   */
  #frame(el, inner) {
    const [name, root] = [clip(nameOf(el, "iframe"), MAX_NAME), el.contentDocument?.documentElement];
    const item = { role: "iframe", name, node: el, children: [] };
    if (!root) return { ...item, states: ["unavailable", "(cross-origin)"] };
    return { ...item, ref: true, children: this.#flow([root], { depth: inner.depth, whole: true }) };
  }

  /**
   * @param {HTMLElement} el
   * @param {string} role
   * @param {() => Node[]} children
   * @param {Inherited} inner
   * @returns {Item}
   */
  #container(el, role, children, inner) {
    const name = CELLS.has(role) ? "" : clip(nameOf(el, role), MAX_NAME);
    const opaque = matches(el, "audio, video, img, progress, meter") || (role === "img" && name !== "");
    const items = opaque
      ? []
      : this.#flow(children(), { ...inner, whole: inner.whole || role === "heading" });
    const states = ["selected", "expanded", "busy", "modal"].filter(
      (is) => attr(el, `aria-${is}`) === "true",
    );
    const value = role === "progressbar" || role === "meter" ? clip(contentOf(el, role), MAX_NAME) : "";
    const ref = REGIONS.has(role) && !inner.owned;
    return {
      role,
      name,
      node: el,
      ref,
      states,
      value,
      children: role === "heading" ? beyond(name, items) : items,
    };
  }

  /**
   * Whether a click is meant for the item itself, rather than for what is inside it.
   * @param {Item} item
   * @param {Inherited} inner
   */
  #takesClicks({ node, children }, inner) {
    if (children.length === 0) return hasArea(/** @type {Element} */ (node));
    if (!hasControl(children)) return inner.pointer || sizeOf(children) <= MAX_CLICKABLE_ITEMS;
    // A list's listener is there for its items' own controls, if they have any.
    if (this.#delegates.has(/** @type {Element} */ (node)) && !inner.pointer) return false;
    const wraps = children.every((child) => child.control);
    const hovered = this.#hoverTargets.has(/** @type {Element} */ (node));
    return !wraps && !hovered && sizeOf(children) <= MAX_CLICKABLE_ITEMS;
  }
}

/**
 * The items that say more than their parent's name does.
 * @param {string} name
 * @param {Item[]} items
 * @returns {Item[]}
 */
function beyond(name, items) {
  return items.flatMap((item) => {
    if (item.control) return [item];
    return unspaced(name).includes(unspaced(item.name)) ? beyond(name, item.children) : [item];
  });
}

/** @param {Item} item */
function asClickable(item) {
  const [only, ...others] = item.children;
  if (!item.name && only && !only.role && others.length === 0 && only.name.length <= MAX_NAME) {
    [item.name, item.children] = [only.name, []];
  }
  return Object.assign(item, { role: item.role || "clickable", ref: true, control: true });
}

/**
 * Drops the lines that would say nothing.
 * @param {Item} item
 * @returns {Item[]}
 */
function simplified(item) {
  const { role, name, children } = item;
  if (role === "row") return flattenedRow(item);
  if (CELLS.has(role) || item.states?.length || item.value) return [item];
  if (!role || (!name && (role === "list" || role === "group"))) return children;
  if (!name && role === "listitem" && children.length === 1) return children;
  return name || children.length > 0 || /^(audio|canvas|img|progressbar|video)$/.test(role) ? [item] : [];
}

/**
 * A row of plain cells is one line. In any other, the cells' items stand directly in the row.
 * @param {Item} row
 */
function flattenedRow(row) {
  const isCell = (/** @type {Item} */ item) => CELLS.has(item.role) && !item.ref;
  const plain = row.children.every((cell) => isCell(cell) && cell.children.every((item) => !item.role));
  const cells = plain ? row.children.map((cell) => cell.children.map((text) => text.name).join(" ")) : [];
  const joined = cells.join(" | ");
  if (plain && !row.name && joined.length <= MAX_TEXT) {
    return cells.some(Boolean) ? [{ ...row, name: joined, children: [] }] : [];
  }
  return [{ ...row, children: row.children.flatMap((cell) => (isCell(cell) ? cell.children : [cell])) }];
}
