// The page as it was last shown, from which its changes are counted.
//
// A short page is simply read again. On a long one that would take many times as long as a reply's
// worth, so a block is taken from the last reading if it is off the screen, has the same size, and
// nothing in it has been touched.

import { focused, parentOf } from "./dom.js";

/** @typedef {import("./items.js").Item} Item */
/** @typedef {{ items: Item[], width?: number, height?: number, unread?: boolean, partial?: boolean }} Block */

/** After more changes than this, reading everything is quicker than working out where they were. */
const MAX_TOUCHED = 5000;
/** How many unchanged neighbours of a change are kept, so that a move can be told from its surroundings. */
const NEIGHBOURS = 2;
const ALL_MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

/** @type {(el: Element) => string} */
function fieldState(el) {
  const { value, checked, indeterminate, selectedOptions } = /** @type {any} */ (el);
  return `${checked} ${indeterminate} ${selectedOptions?.length} ${value}`;
}

export class Baseline {
  /** @type {Item[]} */
  items = [];
  /** The modal that was open. @type {Element | undefined} */
  modal;
  #watching = false;
  /** @type {WeakMap<Element, Block>} */
  #blocks = new WeakMap();
  /** The blocks of a whole reading, for those that were skipped here. @type {WeakMap<Element, Block> | undefined} */
  #completion;
  /** @type {Set<Document | ShadowRoot>} */
  #roots = new Set();
  /** What changes with no mutation. Null stands for what cannot be compared. @type {Map<Element, string | null>} */
  #fields = new Map();
  #focused = focused();
  /** @type {Set<Node>} */
  #touched = new Set();
  /** Elements that are new, or whose attributes have changed. @type {Set<Node>} */
  #restyled = new Set();
  /** The blocks around what has been touched. @type {WeakSet<Node>} */
  #dirty = new WeakSet();
  #observer = new MutationObserver((records) => this.#note(records));

  /** @param {Document | ShadowRoot} root */
  noteRoot(root) {
    this.#roots.add(root);
  }

  /** @param {Element} field */
  noteField(field) {
    if (this.#fields.get(field) !== null) this.#fields.set(field, fieldState(field));
  }

  /** Has an element read every time. @param {Element} el */
  noteVolatile(el) {
    this.#fields.set(el, null);
  }

  /** Starts to follow a long page, or goes on after a reading. */
  watch() {
    this.#watching = true;
    this.#restyled.clear();
    for (const root of this.#roots) {
      if (root.isConnected) this.#observer.observe(root, ALL_MUTATIONS);
      else this.#roots.delete(root);
    }
  }

  close() {
    this.#observer.disconnect();
  }

  /** Works out which blocks must be read again. Returns false if all must. */
  invalidate() {
    this.#note(this.#observer.takeRecords());
    if (!this.#watching || this.#touched.size > MAX_TOUCHED) return false;
    const changed = [...this.#fields].filter(([el, state]) => state === null || state !== fieldState(el));
    const [before, now] = [this.#focused, focused()];
    for (const node of [...this.#touched, ...changed.map(([el]) => el), before, now]) {
      for (let at = node; at; at = parentOf(at)) this.#dirty.add(at);
    }
    for (const [el] of changed) if (!el.isConnected) this.#fields.delete(el);
    this.#focused = now;
    this.#touched.clear();
    return true;
  }

  /** @param {MutationRecord[]} records */
  #note(records) {
    for (const { type, target, addedNodes } of records) {
      if (this.#touched.size > MAX_TOUCHED || this.#restyled.size > MAX_TOUCHED) {
        this.#watching = false;
        return this.close();
      }
      this.#touched.add(target instanceof ShadowRoot ? target.host : target);
      for (const node of type === "attributes" ? [target] : addedNodes) this.#restyled.add(node);
    }
  }

  /** @param {Element} el */
  restyled(el) {
    return this.#watching && this.#restyled.has(el);
  }

  /**
   * @param {Element} block
   * @param {DOMRect} box
   * @param {Item[]} items
   * @param {boolean} partial Something in it may have been skipped.
   */
  keep(block, { width, height }, items, partial) {
    this.#blocks.set(block, { items, width, height, partial });
    if (this.#watching) this.#dirty.delete(block);
  }

  /** The placeholder for a block that is not read. @param {Element} block */
  skip(block) {
    const items = [{ role: "unread", name: "", node: block, children: [] }];
    this.#blocks.set(block, { items, unread: true });
    return items;
  }

  /**
   * A block's items, unless it must be read. Tells `context` whether what is in it has ever been.
   * @param {Element} block
   * @param {DOMRect | undefined} box
   * @param {import("./walk.js").Context} context
   */
  recall(block, box, context) {
    if (!this.#watching) return undefined;
    const own = this.#blocks.get(block);
    const known = own && !own.unread ? own : (this.#completion?.get(block) ?? own);
    context.unread = (known ? known.unread : context.unread) && !this.#restyled.has(block);
    if (!context.offScreen || this.#dirty.has(block)) return undefined;
    if (context.unread) return known?.items ?? this.skip(block);
    const resized = known?.width !== box?.width || known?.height !== box?.height;
    return context.restyled || resized || known?.partial ? undefined : known?.items;
  }

  /** Fills in what was skipped from a reading of the whole page. @param {Baseline} whole */
  complete(whole) {
    if (this.#completion || !this.#watching) return;
    /** @type {(items: Item[]) => Item[]} */
    const filled = (items) =>
      items.flatMap((item) => {
        if (item.role === "unread")
          return whole.#blocks.get(/** @type {Element} */ (item.node))?.items ?? [item];
        item.children = filled(item.children);
        return [item];
      });
    this.items = filled(this.items);
    for (const [el, state] of whole.#fields) if (!this.#fields.has(el)) this.#fields.set(el, state);
    for (const root of whole.#roots) this.#observer.observe(root, ALL_MUTATIONS);
    this.#completion = whole.#blocks;
  }
}

/** @type {(item: Item) => string} */
const lineKey = ({ role, name, states, value, icon, error, rows }) =>
  `${role}\n${name}\n${states ?? ""}\n${value}\n${icon}\n${error}\n${rows}`;

/** @type {(a: Item, b: Item) => boolean} */
const isSame = (a, b) =>
  a === b ||
  (!a.foreign &&
    lineKey(a) === lineKey(b) &&
    a.children.length === b.children.length &&
    a.children.every((child, index) => isSame(child, b.children[index])));

/**
 * Two readings, less the long stretches in which they agree. The host works out the rest.
 * @param {Item[]} before
 * @param {Item[]} after
 * @returns {[Item[], Item[]]}
 */
export function narrowed(before, after) {
  const [old, now] = [before, after].map((items) => items.filter((item) => item.role !== "unread"));
  const places = new Map(old.map((item, index) => [item.node, index]));
  const partners = now.map((item) => places.get(item.node) ?? -1);
  const agrees = partners.map((at, index) => at >= 0 && isSame(old[at], now[index]));
  /** @type {(Item | null)[][]} */
  const [olds, news] = [old.slice(), now.slice()];
  partners.forEach((at, index) => {
    let settled = agrees[index];
    for (let step = -NEIGHBOURS; settled && step <= NEIGHBOURS; step++) {
      const outside = !now[index + step] && !old[at + step];
      settled = outside || (agrees[index + step] && partners[index + step] === at + step);
    }
    if (settled) [olds[at], news[index]] = [null, null];
    else if (at >= 0 && !/^(row|listitem|combobox|listbox)$/.test(old[at].role)) {
      const [gone, come] = narrowed(old[at].children, now[index].children);
      if (now[index].children.length + old[at].children.length === 0) return;
      [olds[at], news[index]] = [
        { ...old[at], children: gone },
        { ...now[index], children: come },
      ];
    }
  });
  return [olds.filter((item) => item !== null), news.filter((item) => item !== null)];
}
