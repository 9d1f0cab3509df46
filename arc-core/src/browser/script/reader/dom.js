// The document as it is rendered: through shadow roots, slots and same-origin frames.
// Nodes come from several frames, so nothing here uses `instanceof`.

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

// A form's fields hide its properties, in every world: `<input name="children">`.
/** @type {(type: { prototype: object }, name: string) => (node: Node) => any} */
const getter = (type, name) => {
  const get = /** @type {() => unknown} */ (Object.getOwnPropertyDescriptor(type.prototype, name)?.get);
  return (node) => get.call(node);
};
/** @type {(node: Node) => Node | null} */
const parentNode = getter(Node, "parentNode");
/** @type {(node: Node) => Node | null} */
const firstChild = getter(Node, "firstChild");
/** @type {(node: Node) => Node | null} */
const nextSibling = getter(Node, "nextSibling");
/** @type {(node: Node) => number} */
const nodeType = getter(Node, "nodeType");
/** @type {(el: Element) => ShadowRoot | null} */
const openRoot = getter(Element, "shadowRoot");
/** @type {(el: Element) => string} */
export const tagOf = getter(Element, "localName");
/** @type {(el: Element) => Document} */
export const documentOf = getter(Node, "ownerDocument");

/** Counts the readings, and is 0 between them. */
let reading = 0;
let readings = 0;

/**
 * Runs code that changes nothing in the page, for whose length `memoised` functions keep their answers.
 * @template T
 * @param {() => T} read
 */
export function whileStill(read) {
  reading = ++readings;
  try {
    return read();
  } finally {
    reading = 0;
  }
}

/**
 * @template K, T
 * @param {(key: K) => T} compute
 * @returns {(key: K) => T}
 */
export function memoised(compute) {
  /** @type {Map<K, T>} */
  let known = new Map();
  let knownIn = 0;
  return (key) => {
    if (reading === 0) return compute(key);
    if (knownIn !== reading) [known, knownIn] = [new Map(), reading];
    let answer = known.get(key);
    if (answer === undefined) {
      answer = compute(key);
      known.set(key, answer);
    }
    return answer;
  };
}

/** @type {(el: Element) => { display: string, visible: boolean }} */
export const displayOf = memoised((el) => {
  const { display, visibility } = getComputedStyle(el);
  return { display, visible: visibility === "visible" };
});

/** @type {(el: Element, name: string) => string | null} */
export const attr = (el, name) => Element.prototype.getAttribute.call(el, name);

/** @type {(el: Element, selector: string) => boolean} */
export const matches = (el, selector) => Element.prototype.matches.call(el, selector);

/** The element's box in its own frame. @type {(el: Element) => DOMRect} */
export const rectOf = (el) => Element.prototype.getBoundingClientRect.call(el);

/** @type {(node: Node) => node is Text} */
export const isText = (node) => nodeType(node) === Node.TEXT_NODE;

/** @type {(node: Node) => node is HTMLElement} */
export const isElement = (node) => nodeType(node) === Node.ELEMENT_NODE;

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {Node} node
 * @param {K} tag
 * @returns {node is HTMLElementTagNameMap[K]}
 */
export function is(node, tag) {
  return /** @type {Element} */ (node).localName === tag;
}

/** @type {(text: string) => Set<string>} */
export const words = (text) => new Set(text.trim().split(/\s+/));

/** @type {(text: string) => string} */
export const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** A name has spaces where the page shows none, as at a `<wbr>`. @type {(text: string) => string} */
export const unspaced = (text) => text.replace(/\s+/g, "");

/** @type {(text: string, max: number) => string} */
export const clip = (text, max) =>
  text.length > max ? `${text.slice(0, max).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** @type {(el: Element) => ShadowRoot | undefined} */
export const shadowOf = (el) => openRoot(el) ?? closedRoots.get(el);

/** @type {(node: Node) => Document | ShadowRoot} */
export const rootOf = (node) => /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(node));

/** @type {(el: Element) => el is HTMLIFrameElement} */
export const isFrame = (el) => /^i?frame$/.test(tagOf(el));

/** The caller must not change the list. @type {(el: Element) => Node[]} */
export const childrenOf = memoised((el) => {
  const assigned = is(el, "slot") ? el.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children = [];
  for (let child = firstChild(shadowOf(el) ?? el); child; child = nextSibling(child)) children.push(child);
  return is(el, "details") && !el.open ? children.filter((child) => is(child, "summary")) : children;
});

/** @type {(node: Node) => HTMLElement | null} */
export const parentOf = memoised((node) => {
  const parent = parentNode(node);
  if (!parent) return null;
  if (!isElement(parent)) {
    const outer = /** @type {ShadowRoot} */ (parent).host ?? node.ownerDocument?.defaultView?.frameElement;
    return /** @type {HTMLElement | null} */ (outer ?? null);
  }
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(/** @type {ChildNode} */ (node))) ?? parent;
});

/**
 * The node itself or its nearest ancestor that passes the test.
 * @param {Node | null} node
 * @param {(el: HTMLElement) => unknown} test
 */
export function closest(node, test) {
  for (let at = node; at; at = parentOf(at)) if (isElement(at) && test(at)) return at;
  return null;
}

/** @type {(outer: Node, inner: Node | null) => boolean} */
export function contains(outer, inner) {
  for (let at = inner; at; at = parentOf(at)) if (at === outer) return isElement(at);
  return false;
}

/** @type {(el: Element) => boolean} */
export const isRendered = (el) => Element.prototype.checkVisibility.call(el, { visibilityProperty: true });

/** @type {(el: Element) => boolean} */
export const isAttached = (el) => el.isConnected && documentOf(el).defaultView !== null;

/** @type {(box: DOMRect) => boolean} */
export const inViewport = (box) =>
  box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;

/** The element that has the focus, however deep it lies. */
export function focused() {
  let el = document.activeElement;
  while (el) {
    const inner = (isFrame(el) ? el.contentDocument : shadowOf(el))?.activeElement;
    if (!inner) break;
    el = inner;
  }
  return el;
}

/**
 * Where a frame's content starts in the viewport around it, and how much it is scaled.
 * @param {Element} frame
 */
function placeOf(frame) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return {
    x: box.x + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: box.y + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/**
 * One of the element's boxes, in the coordinates of the top viewport.
 * @param {Element} el
 * @returns {DOMRect}
 */
export function boxOf(el, box = rectOf(el)) {
  const frame = documentOf(el).defaultView?.frameElement;
  if (!frame) return box;
  const { x, y, scale } = placeOf(frame);
  return boxOf(
    frame,
    new DOMRect(x + box.x * scale, y + box.y * scale, box.width * scale, box.height * scale),
  );
}

/**
 * The element that a click at this point would reach.
 * @param {number} x
 * @param {number} y
 * @param {Document} [within]
 * @returns {Element | null}
 */
export function elementAt(x, y, within = document) {
  let el = within.elementFromPoint(x, y);
  for (let root = el && shadowOf(el); el && root; root = shadowOf(el)) {
    // Slotted text answers with its host, so look for what is drawn around it.
    const host = el;
    const inner = root.elementsFromPoint(x, y).find((found) => found !== host);
    if (!inner || !contains(host, inner)) break;
    el = inner;
  }
  if (!el || !isFrame(el) || !el.contentDocument) return el;
  const place = placeOf(el);
  return elementAt((x - place.x) / place.scale, (y - place.y) / place.scale, el.contentDocument) ?? el;
}

/**
 * @param {Element} el
 * @param {CSSStyleDeclaration} style
 */
export function scrolls(el, style) {
  const allows = (/** @type {string} */ overflow) => overflow === "auto" || overflow === "scroll";
  return (
    (allows(style.overflowY) && el.scrollHeight > el.clientHeight + 1) ||
    (allows(style.overflowX) && el.scrollWidth > el.clientWidth + 1)
  );
}
