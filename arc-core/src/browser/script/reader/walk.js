// Turns the rendered document into a tree of items: controls, text, and the structure worth a line.

import { delegatesOf, hasArea, hoverTargets, isHandle, listens, noteIfSuspect } from "./clickable.js";
import { withoutOuterCombobox, withPartsInFields } from "./comboboxes.js";
import {
  asClickable,
  containerItem,
  controlItem,
  isMirror,
  mirrorItems,
  withIcon,
  withoutDecoration,
} from "./describe.js";
import {
  attr,
  childrenOf,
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
  shadowOf,
  squeeze,
  tagOf,
} from "./dom.js";
import { isDrawing, shapesOf } from "./drawings.js";
import { editorViews } from "./editors.js";
import {
  beyond,
  hasControl,
  leastTokens,
  MAX_CLICKABLE_ITEMS,
  MAX_NAME,
  simplified,
  sizeOf,
  withoutDuplicates,
} from "./items.js";
import { drawnOnScreen, hiddenPart, isPutAway } from "./modal.js";
import { NAMED_BY_CONTENT, nameOf, UNSEEN } from "./names.js";
import { CELLS, CONTROLS, isEditableRoot, roleOf, TOGGLES } from "./roles.js";
import { isLoneLetter, legible, Spacer } from "./spacing.js";
import { asCell, flattenedRow, inDrawnOrder, isEmptyColumn } from "./tables.js";

const MAX_DEPTH = 400;
const MAX_WALK_MS = 4000;
/** No more of a list's options than this are on its line. */
const MAX_LISTED_OPTIONS = 25;

/**
 * @typedef {import("./items.js").Item} Item
 * @typedef {import("./baseline.js").Baseline} Baseline
 *
 * @typedef {object} Flow The items of one parent, and the run of text that has yet to become one.
 * @property {Item[]} items
 * @property {string} text
 * @property {Spacer} spacer
 * @property {{ node: Text, context: Context } | null} start
 *
 * @typedef {object} Context What an element inherits from those around it.
 * @property {number} depth
 * @property {boolean} [visible]
 * @property {boolean} [transparent]
 * @property {boolean} [verbatim] White space is kept.
 * @property {boolean} [flex] The parent lays its children out as a flex box.
 * @property {boolean} [pointer] An ancestor shows the hand already.
 * @property {boolean} [muted] The text is that of a label, and stands in its control's line.
 * @property {boolean} [owned] Inside a control, which takes the clicks.
 * @property {boolean} [whole] Nothing in it is skipped.
 * @property {boolean} [framed] Inside a frame, whose boxes are not in the viewport's coordinates.
 * @property {boolean} [offScreen]
 * @property {boolean} [unread] The baseline has skipped it.
 * @property {boolean} [restyled] An ancestor's attributes have changed since the baseline.
 */

export class Walk {
  /** Set once the time has run out. */
  timedOut = false;
  /** How many blocks were skipped. */
  skipped = 0;
  /** What became of a large part that the page marks `aria-hidden`. @type {"read" | "covered" | undefined} */
  hidden;
  /** The least tokens of what has been read. */
  tokens = 0;
  #tokensOnScreen = 0;
  #deadline = performance.now() + MAX_WALK_MS;
  #focused = document.hasFocus() ? focused() : null;
  #hoverTargets = hoverTargets();
  #drawn = drawnOnScreen();
  /** @type {Set<Element>} */
  #delegates = new Set();
  /** What editors draw their text in. @type {Set<Element>} */
  #views = new Set();

  /**
   * @param {Baseline} baseline Keeps what is read, and gives back what cannot have changed.
   * @param {number} limit The tokens after which only the viewport is read, up to as many again.
   * @param {boolean} drawings
   */
  constructor(baseline, limit, drawings) {
    this.baseline = baseline;
    this.limit = limit;
    this.drawings = drawings;
  }

  /** @param {Element[]} roots */
  items(roots) {
    this.#enter(document);
    return this.#flow(roots, { depth: 0 });
  }

  /** @param {Document | ShadowRoot} root */
  #enter(root) {
    this.baseline.noteRoot(root);
    for (const [field, view] of editorViews(root)) {
      this.#views.add(view);
      this.baseline.noteVolatile(field);
    }
  }

  /**
   * @param {Node[]} nodes
   * @param {Context} context
   */
  #flow(nodes, context) {
    /** @type {Flow} */
    const flow = { items: [], text: "", spacer: new Spacer(), start: null };
    this.#nodes(nodes, flow, context);
    this.#flush(flow);
    return flow.items.length > 1 ? withPartsInFields(withoutDuplicates(flow.items)) : flow.items;
  }

  /**
   * @param {Node[]} nodes
   * @param {Flow} flow
   * @param {Context} context
   */
  #nodes(nodes, flow, context) {
    for (const node of nodes) {
      if (this.timedOut) return;
      if (isElement(node)) this.#element(node, flow, context);
      else if (isText(node) && context.visible && !context.muted) {
        const { data } = node;
        if (!flow.start && data.trim()) flow.start = { node, context };
        if (flow.start) flow.text += flow.spacer.next(data, node);
      }
    }
  }

  /** @param {Flow} flow */
  #flush(flow) {
    if (!flow.start) return;
    const { node, context } = flow.start;
    const name = context.verbatim ? legible(flow.text).trim() : squeeze(legible(flow.text));
    const states = context.transparent ? ["transparent"] : undefined;
    if (name) flow.items.push(this.#count({ role: "text", name, node, states, children: [] }, context));
    [flow.text, flow.start] = ["", null];
    flow.spacer.next(" ");
  }

  /**
   * @param {Item} item
   * @param {Context} context
   */
  #count(item, { offScreen }) {
    const options = is(item.node, "select") ? Math.min(item.children.length, MAX_LISTED_OPTIONS) : 0;
    const tokens = leastTokens(item.name.slice(0, item.control ? MAX_NAME : undefined)) + options;
    this.tokens += tokens + (item.control ? 3 : 0);
    if (!offScreen) this.#tokensOnScreen += tokens;
    item.offScreen = offScreen;
    return item;
  }

  /**
   * @param {HTMLElement} el
   * @param {Flow} flow
   * @param {Context} outer
   */
  #element(el, flow, outer) {
    const tag = tagOf(el);
    // A script's text is never drawn, but an element that was put in one may be.
    if (tag === "script" ? !el.firstElementChild : UNSEEN.has(tag)) return;
    if (attr(el, "inert") !== null || this.#views.has(el) || this.#isHidden(el, outer)) return;
    const style = getComputedStyle(el);
    const { display } = style;
    if (display === "none") return;
    const inline = display === "inline" || display === "contents";
    const boxed = !inline && (display.startsWith("inline") || (!!outer.flex && isLoneLetter(el)));
    const inner = {
      ...outer,
      depth: outer.depth + 1,
      restyled: outer.restyled || this.baseline.restyled(el),
    };
    if (tag !== "br" && (inline || boxed)) {
      flow.spacer.cross(boxed);
      this.#contents(el, style, flow, outer, inner);
      flow.spacer.cross(boxed);
      return;
    }
    this.#flush(flow);
    const skippable = !outer.whole && !outer.owned && display !== "table-cell";
    const box = skippable && !outer.framed ? rectOf(el) : undefined;
    const mayBePutAway = !!box || (!outer.owned && style.overflowY !== "visible");
    if (mayBePutAway && isPutAway(el, style, box ?? rectOf(el))) return;
    if (box && box.width > 0 && box.height > 0 && !this.#drawn.has(el)) inner.offScreen ||= !inViewport(box);
    const known = skippable ? this.#instead(el, box, inner) : undefined;
    const [start, skipped] = [flow.items.length, this.skipped];
    if (known) for (const item of known) flow.items.push(item);
    else this.#contents(el, style, flow, outer, inner);
    this.#flush(flow);
    if (!outer.owned && !known && flow.items.length === start && isEmptyColumn(el))
      flow.items.push({ role: "cell", name: "", node: el, offScreen: inner.offScreen, children: [] });
    if (box && !known) this.baseline.keep(el, box, flow.items.slice(start), this.skipped > skipped);
  }

  /**
   * @param {Element} el
   * @param {Context} outer
   */
  #isHidden(el, outer) {
    if (attr(el, "aria-hidden") !== "true" || (this.drawings && isDrawing(el))) return false;
    const part = outer.owned || outer.framed ? undefined : hiddenPart(el, this.hidden === "read");
    if (part && this.hidden !== "covered") this.hidden = part;
    return part !== "read";
  }

  /**
   * What stands for a block that is not to be read now.
   * @param {Element} block
   * @param {DOMRect | undefined} box
   * @param {Context} context
   */
  #instead(block, box, context) {
    this.timedOut = performance.now() > this.#deadline;
    const spent = (context.offScreen ? this.tokens : this.#tokensOnScreen) > this.limit;
    const items =
      spent || this.timedOut ? this.baseline.skip(block) : this.baseline.recall(block, box, context);
    if (items?.[0]?.role === "unread") this.skipped++;
    return items;
  }

  /**
   * @param {HTMLElement} el
   * @param {CSSStyleDeclaration} style
   * @param {Flow} flow
   * @param {Context} outer
   * @param {Context} inner
   */
  #contents(el, style, flow, outer, inner) {
    noteIfSuspect(el);
    inner.visible = style.visibility === "visible";
    inner.transparent ||= style.opacity === "0";
    inner.verbatim = style.whiteSpaceCollapse !== "collapse";
    inner.pointer = /^(pointer|grab|move)$/.test(style.cursor);
    inner.flex = style.display.endsWith("flex");
    if (outer.depth > MAX_DEPTH) {
      this.#flush(flow);
      flow.items.push({ role: "group", name: "", node: el, ref: true, states: ["unread"], children: [] });
      return;
    }
    const root = shadowOf(el);
    if (root) this.#enter(root);
    const children = () => {
      if (style.contentVisibility === "hidden") return [];
      return is(el, "script") ? childrenOf(el).filter(isElement) : childrenOf(el);
    };
    const items = inner.visible ? this.#own(el, style, children, outer, inner, flow) : null;
    if (items) for (const item of items) flow.items.push(item);
    else this.#nodes(children(), flow, inner);
  }

  /**
   * The items of an element that is more than a wrapper, or else null.
   * @param {HTMLElement} el
   * @param {CSSStyleDeclaration} style
   * @param {() => Node[]} children
   * @param {Context} outer
   * @param {Context} inner
   * @param {Flow} flow
   * @returns {Item[] | null}
   */
  #own(el, style, children, outer, inner, flow) {
    const drawing = this.drawings && isDrawing(el);
    const role = roleOf(el) || (drawing ? "img" : "");
    if (role === "img" && outer.muted && is(el, "img")) return [];
    const labelled = is(el, "label") ? el.control : null;
    if (labelled && !role) {
      const kind = roleOf(labelled);
      // A styled checkbox whose input is not rendered at all is operated through its label.
      if (!isRendered(labelled) && (TOGGLES.has(kind) || attr(labelled, "type") === "file")) {
        this.#flush(flow);
        return [this.#control(labelled, kind, children, inner)];
      }
      const named = attr(labelled, "aria-label") ?? attr(labelled, "aria-labelledby");
      // A widget that stands in for a hidden field often does not take over its label.
      const isListed = isRendered(labelled) && attr(labelled, "aria-hidden") !== "true";
      inner.muted = named === null && isListed && (el.textContent ?? "").length <= MAX_NAME;
      inner.owned = true;
      return null;
    }
    const free = !CONTROLS.has(role) && !outer.owned;
    const listening = free && listens(el);
    if (listening) for (const item of delegatesOf(el)) this.#delegates.add(item);
    const marked = (inner.pointer && !outer.pointer) || this.#hoverTargets.has(el) || this.#delegates.has(el);
    const clickable = listening || (free && (marked || attr(el, "draggable") === "true"));
    const scrollable = el !== documentOf(el).documentElement && scrolls(el, style);
    if (!role && !clickable && !scrollable) return null;
    this.#flush(flow);
    if (role === "listbox" && isMirror(el, style)) return mirrorItems(el);
    if (CONTROLS.has(role)) return [this.#control(el, role, children, inner)];
    if (isFrame(el)) return [this.#frame(el, inner)];
    const item = this.#container(el, role, children, inner);
    if (drawing) item.children = item.children.concat(shapesOf(el));
    if (scrollable) {
      Object.assign(item, {
        role: role || "group",
        ref: true,
        states: [...(item.states ?? []), "scrollable"],
      });
    }
    const flat = role === "row" ? flattenedRow(item) : [item];
    if (clickable && this.#takesClicks(item, style, inner)) {
      const control = Object.assign(flat[0] ?? item, {
        role: item.role || "clickable",
        ref: true,
        control: true,
      });
      return [withIcon(asClickable(control))];
    }
    if (CELLS.has(role)) return [asCell(item)];
    return role === "row" ? flat : simplified(item);
  }

  /**
   * @param {HTMLElement} el
   * @param {string} role
   * @param {() => Node[]} children
   * @param {Context} inner
   */
  #control(el, role, children, inner) {
    const item = controlItem(el, role, el === this.#focused);
    if (is(el, "input") || is(el, "select") || is(el, "textarea")) this.baseline.noteField(el);
    if (!is(el, "select") && !is(el, "textarea") && !isEditableRoot(el)) {
      const context = { ...inner, owned: NAMED_BY_CONTENT.has(role), muted: false };
      item.children = beyond(item.name.slice(0, MAX_NAME), this.#flow(children(), context));
      withoutDecoration(item);
    }
    return this.#count(withIcon(withoutOuterCombobox(item)), inner);
  }

  /**
   * @param {HTMLIFrameElement} el
   * @param {Context} inner
   */
  #frame(el, inner) {
    const [name, page] = [nameOf(el, "iframe"), el.contentDocument];
    this.baseline.noteVolatile(el);
    if (page) this.#enter(page);
    const { depth, offScreen } = inner;
    const children = page?.documentElement
      ? this.#flow([page.documentElement], { depth, offScreen, framed: true })
      : [];
    return this.#count({ role: "iframe", name, node: el, ref: true, foreign: !page, children }, inner);
  }

  /**
   * @param {HTMLElement} el
   * @param {string} role
   * @param {() => Node[]} children
   * @param {Context} inner
   */
  #container(el, role, children, inner) {
    const item = containerItem(el, role);
    const { name } = item;
    item.offScreen = inner.offScreen;
    item.ref &&= !inner.owned;
    if (inner.transparent && /^(alert|heading|status|tooltip)$/.test(role)) item.states?.push("transparent");
    const labelledPicture = role === "img" && name !== "" && !this.drawings;
    if (labelledPicture || matches(el, "audio, video, img, progress, meter")) return item;
    const isRow = (role === "row" || role === "listitem") && rectOf(el).height <= innerHeight;
    const items = this.#flow(children(), { ...inner, whole: inner.whole || isRow || role === "heading" });
    if (role === "tooltip" && hasControl(items)) item.name = "";
    // A dialog's title often follows its close button.
    const caption = items.slice(0, 2).find((first) => first.role === "text" && first.name === name);
    if (role === "heading" || CELLS.has(role)) item.children = name ? beyond(name, items) : items;
    else item.children = inDrawnOrder(caption ? items.filter((child) => child !== caption) : items);
    return role === "heading" ? this.#count(item, inner) : item;
  }

  /**
   * Whether a click is meant for the item itself, rather than for what is inside it.
   * @param {Item} item
   * @param {CSSStyleDeclaration} style
   * @param {Context} inner
   */
  #takesClicks({ node, children }, style, inner) {
    const el = /** @type {Element} */ (node);
    if (children.length === 0) return hasArea(el) && !isHandle(el, style);
    if (children.some(({ role }) => role === "row")) return false;
    if (!hasControl(children)) return inner.pointer || sizeOf(children) <= MAX_CLICKABLE_ITEMS;
    // A list's listener is there for its items' own controls, if they have any.
    if (this.#delegates.has(el) && !inner.pointer) return false;
    const wraps = children.every((child) => child.control);
    return !wraps && !this.#hoverTargets.has(el) && sizeOf(children) <= MAX_CLICKABLE_ITEMS;
  }
}
