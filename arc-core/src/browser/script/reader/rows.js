// The row of a node: what tells one "Delete" from the next. Where that is in doubt there is no row,
// since a neighbour's text would send a click to the wrong place.

import {
  attr,
  childrenOf,
  closest,
  contains,
  displayOf,
  is,
  isElement,
  isRendered,
  isText,
  memoised,
  parentOf,
  rectOf,
  squeeze,
  tagOf,
} from "./dom.js";
import { viewOf } from "./editors.js";
import { contentOf, UNSEEN } from "./names.js";
import { CELLS, FIELDS, REGIONS, roleOf, TOGGLES } from "./roles.js";
import { legible, Spacer } from "./spacing.js";

/** @typedef {import("./items.js").Item} Item */
/** @typedef {{ label: string, nodes: Node[] }} Row */

const MAX_ROW_TEXT = 400;
const MAX_ROW_NODES = 400;
const MAX_CARD_LABEL = 20;
/** What is taller, and is not marked or repeated as a row, is a part of the page. */
const MAX_ROW_HEIGHT = 400;
const MAX_CLIMB = 10;
const MAX_ROW_SIBLINGS = 6;

/** The roles and names that have been seen twice in this document. @type {Set<string>} */
const repeated = new Set();

/** Each repeated control's neighbours of the same role and name. @type {WeakMap<Node, Node[]>} */
let twins = new WeakMap();

/** How many controls have each one's role and name. @type {WeakMap<Node, { count: number }>} */
let tallies = new WeakMap();

/** @type {(item: Item) => string} */
const likeness = (item) => `${item.role} ${item.name}${item.icon ?? ""}`;

/** @param {Item[]} items */
export function noteRepeats(items) {
  /** @type {Map<string, Item>} */
  const last = new Map();
  /** @param {Item} item */
  const note = (item) => {
    if (item.control) {
      const like = likeness(item);
      const before = last.get(like);
      item.twins = before && before.node !== item.node ? [before.node] : [];
      const [twin] = item.twins;
      if (twin && !repeated.has(like) && !isSameLink(twin, item.node)) repeated.add(like);
      before?.twins?.push(item.node);
      twins.set(item.node, item.twins);
      const tally = (before && tallies.get(before.node)) ?? { count: 0 };
      tally.count++;
      tallies.set(item.node, tally);
      last.set(like, item);
    }
    item.children.forEach(note);
  };
  if (repeated.size > 10_000) repeated.clear();
  [twins, tallies] = [new WeakMap(), new WeakMap()];
  items.forEach(note);
}

/**
 * Whether it makes no difference which link is followed, as in a menu and in a trail. Those in one list or
 * part of the page may still differ by a handler.
 * @type {(a: Node, b: Node) => boolean}
 */
function isSameLink(a, b) {
  if (!is(a, "a") || !is(b, "a") || a.href !== b.href || !/^(?!#|javascript:)./i.test(attr(a, "href") ?? ""))
    return false;
  const [first, second] = [a, b].map((link) => link.closest("aside, main, nav, ol, table, ul"));
  return first !== second;
}

/** Whether an item's line needs its row to tell it from others. @param {Item} item */
export function needsRow(item) {
  const unnamed = !/[\p{L}\p{N}]/u.test(item.name) && item.children.length === 0;
  return !!item.control && !CELLS.has(item.role) && (unnamed || repeated.has(likeness(item)));
}

/** @type {(el: Element) => boolean} */
const isMarkedRow = memoised((el) => /^(article|listitem|row)$/.test(roleOf(el)));

/** @type {(el: Element) => boolean} */
const isAriaHidden = memoised((el) => attr(el, "aria-hidden") === "true");

/** The row, the list's item or the article around a node. @type {(node: Node) => HTMLElement | null} */
export const markedRowOf = memoised((node) => {
  const parent = parentOf(node);
  return parent && (isMarkedRow(parent) ? parent : markedRowOf(parent));
});

/**
 * What the text fields of a row hold, which may be all that tells it from the next. They count only for its other controls.
 * @param {Node[]} nodes
 * @param {Node} control
 */
export function valuesIn(nodes, control) {
  if (!isElement(control) || roleOf(control) === "textbox") return "";
  return squeeze(nodes.filter(isElement).map(valuesUnder).join(" "));
}

/** @type {(el: Element) => string} */
const valuesUnder = memoised((outer) => {
  const inputs = [outer, ...Element.prototype.querySelectorAll.call(outer, "input")];
  const fields = inputs.filter((el) => roleOf(el) === "textbox" && isRendered(el)).slice(0, 5);
  return fields.map((el) => contentOf(el, "textbox").slice(0, 2000)).join(" ");
});

/** All that a row says, less the rows inside it. @type {(row: Row, node: Node) => string} */
export const wordsOf = ({ nodes }, node) =>
  `${textOf(nodes, (el) => isMarkedRow(el) && !nodes.includes(el) && !contains(el, node))} ${valuesIn(nodes, node)}`;

/** Elements of one kind come from one template. @type {(el: Element) => string} */
const kindOfElement = (el) => `${tagOf(el)} ${attr(el, "class")?.trim().split(" ")[0] ?? ""}`;

/** Whether an element is one of several of its kind that stand above each other. @type {(el: Element) => boolean} */
const isStacked = memoised((el) => {
  const box = rectOf(el);
  return [el.previousElementSibling, el.nextElementSibling].some((other) => {
    if (!other || kindOfElement(other) !== kindOfElement(el) || !other.textContent?.trim()) return false;
    const { top, bottom, height } = rectOf(other);
    return height > 0 && (top >= box.bottom - 1 || bottom <= box.top + 1);
  });
});

/**
 * Whether an element is too much to be the row of a node that has no twin to bound it: it has the page's
 * title, or a list that the node is not in.
 * @param {Element} el
 * @param {Node} node
 */
function isSection(el, node) {
  const parts = childrenOf(el).filter(isElement).slice(0, MAX_ROW_SIBLINGS);
  const inner = parts.flatMap((part) => [part, ...childrenOf(part).filter(isElement).slice(0, 2)]);
  return inner.some(
    (part) => !contains(part, node) && (tagOf(part) === "h1" || (attr(part, "class") && isStacked(part))),
  );
}

/** Its items are alternatives, and say nothing of each other or of a field beside them. @type {(el: Element) => boolean} */
const isChoiceList = (el) => /^(listbox|menu|menubar|tablist)$/.test(roleOf(el));

/** @type {(el: Element) => boolean} */
const endsRows = (el) =>
  tagOf(el) === "body" || (REGIONS.has(roleOf(el)) && !/^(figure|form)$/.test(roleOf(el)));

/**
 * @param {Item} item
 * @returns {Row | undefined}
 */
export function rowOf({ node, role, twins: others = [] }) {
  const holdsTwin = (/** @type {Node} */ outer) => others.some((twin) => contains(outer, twin));
  /** @type {(nodes: Node[], certain: boolean) => Row | undefined} */
  const row = (nodes, certain) => {
    const label = labelOf(nodes, node, certain && !FIELDS.has(role));
    return label ? { label, nodes } : undefined;
  };
  if (isElement(node) && isMarkedRow(node)) return { label: labelOf([node], null, true), nodes: [node] };
  const marked = markedRowOf(node);
  if (marked && !others.some((twin) => markedRowOf(twin) === marked)) {
    const found = row(partsOfRow(marked), true);
    // An item with nothing else in it may be one of a list of actions, which lies in the real row.
    if (found || roleOf(marked) === "row") return found;
  }
  /** @type {Row | undefined} */
  let nearest;
  /** @type {Node} */
  let inner = node;
  for (let climbed = 0, outer = parentOf(inner); outer && climbed < MAX_CLIMB; climbed++) {
    if (holdsTwin(outer) || endsRows(outer)) {
      const counterparts = isElement(inner) && inner !== node ? counterpartsOf(inner, others) : [];
      const shared = nearest || inner !== node ? undefined : besides(node, others);
      const card = counterparts.length > 0 ? byTitle(row([inner], true), node, counterparts) : undefined;
      const inTable = marked && roleOf(marked) === "row" ? [marked] : undefined;
      return card ?? nearest ?? (shared && row(shared, false)) ?? (inTable && row(inTable, true));
    }
    const isItem = isElement(inner) && inner !== node && !isMarkedRow(inner) && isStacked(inner);
    if (isItem && (nearest || attr(/** @type {Element} */ (inner), "class"))) return nearest;
    if (others.length === 0 && !isMarkedRow(outer) && isSection(outer, node)) return undefined;
    if (!nearest && !isChoiceList(outer) && rectOf(outer).height <= MAX_ROW_HEIGHT)
      nearest = row([outer], false);
    if (nearest && (others.length === 0 || isMarkedRow(outer))) return nearest;
    [inner, outer] = [outer, parentOf(outer)];
  }
  return nearest;
}

/** A grid with pinned columns draws one row in several elements. @type {(row: Element) => Element[]} */
const partsOfRow = memoised((row) => {
  const index = Number(attr(row, "aria-rowindex"));
  const gridOf = (/** @type {Element} */ el) =>
    el.closest("[role=grid], [role=treegrid], [role=table], table");
  const grid = index > 0 ? gridOf(row) : null;
  if (!grid || tagOf(row) === "tr") return [row];
  const parts = [...grid.querySelectorAll(`[role=row][aria-rowindex="${index}"]`)];
  return parts.filter((part) => gridOf(part) === grid && (part === row || parentOf(part) !== parentOf(row)));
});

/**
 * The siblings of the same kind in which a twin lies.
 * @param {Element} el
 * @param {Node[]} others
 */
function counterpartsOf(el, others) {
  const parent = parentOf(el);
  const siblings = others.flatMap((twin) => closest(twin, (at) => parentOf(at) === parent) ?? []);
  return siblings.filter((sibling) => sibling !== el && kindOfElement(sibling) === kindOfElement(el));
}

/**
 * Labels a wordy card with its title alone, if that tells it from its neighbours.
 * @param {Row | undefined} card
 * @param {Node} node
 * @param {Element[]} neighbours
 */
function byTitle(card, node, neighbours) {
  if (!card || card.label.length <= MAX_CARD_LABEL) return card;
  const heading = Element.prototype.querySelector.call(
    card.nodes[0],
    "h1, h2, h3, h4, h5, h6, legend, label",
  );
  const title = heading && !contains(heading, node) ? textOf([heading], () => false) : "";
  const isOwn =
    title !== "" &&
    card.label.startsWith(title) &&
    !neighbours.some((other) => other.textContent?.includes(title));
  return isOwn ? { ...card, label: title } : card;
}

/**
 * Whether a control comes as often as another, like an "Edit" link and unlike an author's name or a cell's value.
 * @param {Element} el
 * @param {Node | null} other
 */
function isInEveryRow(el, other) {
  const own = tallies.get(el);
  if (!own || CELLS.has(roleOf(el))) return false;
  return roleOf(el) === "button" || own.count >= ((other && tallies.get(other)?.count) ?? 0);
}

/**
 * What a row says beside one of its nodes, less what every row says.
 * @param {Node[]} nodes
 * @param {Node | null} node
 * @param {boolean} withButtons A button's text will do if there is no other.
 */
function labelOf(nodes, node, withButtons) {
  const [list, view] = [parentOf(nodes[0]), node && isElement(node) ? viewOf(node) : undefined];
  /** @param {Element} el */
  const isAside = (el) => {
    if (el === node || el === view || (isAriaHidden(el) && !contains(el, node))) return true;
    if (isChoiceList(el) && !nodes.some((part) => contains(el, part))) return true;
    const isCommon =
      !!list && isInEveryRow(el, node) && !!twins.get(el)?.some((twin) => contains(list, twin));
    return (isCommon || (isMarkedRow(el) && !nodes.includes(el))) && !contains(el, node);
  };
  const plain = textOf(nodes, (el) => isAside(el) || (roleOf(el) === "button" && !contains(el, node)), node);
  const text =
    plain || (withButtons ? textOf(nodes, isAside, node) : "") || (node ? valuesIn(nodes, node) : "");
  return /[^\s|·•,/-]/.test(text) ? text : "";
}

/**
 * Where rows have no element of their own, a row is what shares a line with the node. On a line
 * with several, text belongs before its button and after its checkbox.
 * @param {Node} node
 * @param {Node[]} others
 */
function besides(node, others) {
  if (!isElement(node)) return undefined;
  const box = rectOf(node);
  if (box.height > innerHeight / 2 || /^(option|menuitem|tab$)/.test(roleOf(node))) return undefined;
  /** @param {"previousSibling" | "nextSibling"} way */
  const run = (way) => {
    const nodes = [];
    for (let at = node[way]; at && nodes.length < MAX_ROW_SIBLINGS; at = at[way]) {
      const sibling = at;
      const range = new Range();
      range.selectNode(sibling);
      const { top, bottom, height } = range.getBoundingClientRect();
      const apart = height > 0 && (top >= box.bottom || bottom <= box.top);
      if (others.some((twin) => contains(sibling, twin))) return { nodes, shared: !apart };
      if (apart || (isElement(sibling) && tagOf(sibling) === "br")) break;
      nodes.push(sibling);
    }
    return { nodes, shared: false };
  };
  const [before, after] = [run("previousSibling"), run("nextSibling")];
  before.nodes.reverse();
  const [usual, other] = TOGGLES.has(roleOf(node)) ? [after, before] : [before, after];
  const says = (/** @type {Node[]} */ nodes) => textOf(nodes, () => false) !== "";
  if (says(usual.nodes)) return usual.shared && says(other.nodes) && !other.shared ? undefined : usual.nodes;
  return says(other.nodes) && !other.shared ? other.nodes : undefined;
}

/** @typedef {{ boxed: boolean, breaks: boolean, alt: string }} TextLayout */

/** How an element's text stands among that around it. Null if it shows none. @type {(node: Node) => TextLayout | null} */
const textLayoutOf = memoised((node) => {
  if (!isElement(node)) return null;
  const [tag, { display, visible }] = [tagOf(node), displayOf(node)];
  if (display === "none" || !visible || UNSEEN.has(tag) || tag === "select" || tag === "textarea")
    return null;
  const breaks = !display.startsWith("inline") || tag === "br" || tag === "button" || tag === "img";
  return { boxed: display !== "inline", breaks, alt: tag === "img" ? (attr(node, "alt") ?? "") : "" };
});

/** @type {(node: Text) => string} */
const startOfText = memoised((node) => node.data.slice(0, 2000).replace(/\s+/g, " "));

/**
 * The start of the text that shows in these nodes. It reads no field.
 * @param {Node[]} nodes
 * @param {(el: Element) => boolean} skips
 * @param {Node | null} [omitted]
 */
export function textOf(nodes, skips, omitted = null) {
  let [text, left] = ["", MAX_ROW_NODES];
  const spacer = new Spacer();
  /** @param {Node} node */
  const read = (node) => {
    if (left-- < 0 || text.length > MAX_ROW_TEXT || node === omitted) return;
    if (isText(node)) text += spacer.next(startOfText(node), node);
    const layout = textLayoutOf(node);
    if (!layout) return;
    const el = /** @type {Element} */ (node);
    if (skips(el)) return spacer.cross(true);
    edge(layout);
    text += layout.alt;
    childrenOf(el).forEach(read);
    edge(layout);
  };
  const edge = (/** @type {TextLayout} */ { boxed, breaks }) => {
    spacer.cross(boxed);
    if (breaks) text += spacer.next(" ");
  };
  nodes.forEach(read);
  return squeeze(legible(text));
}
