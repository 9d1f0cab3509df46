// The widths at which a page's styles change.

/** What `em` and `rem` are in a media query, whatever the page's own font size. */
const EM = 16;
const LENGTH = String.raw`(?:calc\()?([\d.]+)(px|r?em)\)?`;
const NAME = "(?:device-)?width";
const BEFORE = new RegExp(String.raw`(min-|max-)?${NAME}\s*(:|[<>]=?|=)\s*${LENGTH}`, "g");
const AFTER = new RegExp(String.raw`${LENGTH}\s*([<>]=?)\s*${NAME}`, "g");
/** What depends on the moment, or is no element, in a selector. */
const STATES = /::?(?:before|after|hover|focus[\w-]*|active|visited)\b|::[\w-]+/g;

/**
 * For each of a media query's conditions on the width, the narrowest whole width on its wider side.
 * @param {string} query
 */
function stepsOf(query) {
  /** @type {(length: string, unit: string, included: boolean) => number} */
  const step = (length, unit, included) => {
    const pixels = Number(length) * (unit === "px" ? 1 : EM);
    return included ? Math.ceil(pixels) : Math.floor(pixels) + 1;
  };
  const steps = [];
  for (const [, bound, sign, length, unit] of query.matchAll(BEFORE)) {
    const exact = !bound && /^[:=]$/.test(sign);
    if (exact || bound === "min-" || sign === ">=" || sign === "<") steps.push(step(length, unit, true));
    if (exact || bound === "max-" || sign === "<=" || sign === ">") steps.push(step(length, unit, false));
  }
  for (const [, length, unit, sign] of query.matchAll(AFTER))
    steps.push(step(length, unit, sign === "<=" || sign === ">"));
  return steps;
}

/**
 * Whether any of these rules styles something in the page. Most of a framework's rules do not.
 * @param {CSSRuleList} rules
 * @param {Document | ShadowRoot} root
 */
function isUsed(rules, root) {
  return [...rules].some((rule) => {
    if (!(rule instanceof CSSStyleRule) || /&|:host|::slotted/.test(rule.selectorText)) return true;
    try {
      return root.querySelector(rule.selectorText.replace(STATES, "")) !== null;
    } catch {
      return true;
    }
  });
}

/**
 * @param {(Document | ShadowRoot)[]} roots
 * @returns {{ steps: number[], complete: boolean }} `complete` if styles can change at no other width.
 */
export function breakpointsOf(roots) {
  /** @type {Set<number>} */
  const steps = new Set();
  let complete = true;
  /** @type {(query: string, used: () => boolean) => void} */
  const addQuery = (query, used) => {
    const found = stepsOf(query);
    if (/aspect-ratio|orientation/.test(query) || (found.length === 0 && query.includes("width")))
      complete = false;
    if (found.some((step) => !steps.has(step)) && used()) for (const step of found) steps.add(step);
  };
  /** @type {(rules: CSSRuleList, root: Document | ShadowRoot) => void} */
  const addRules = (rules, root) => {
    for (const rule of rules) {
      if (rule instanceof CSSImportRule && rule.styleSheet) addSheet(rule.styleSheet, root, rule.media);
      if (rule instanceof CSSMediaRule) addQuery(rule.conditionText, () => isUsed(rule.cssRules, root));
      if (rule instanceof CSSContainerRule) complete = false;
      const inner = /** @type {CSSGroupingRule} */ (rule).cssRules;
      if (inner?.length) addRules(inner, root);
    }
  };
  /** @type {(sheet: CSSStyleSheet, root: Document | ShadowRoot, media?: MediaList) => void} */
  const addSheet = (sheet, root, media = sheet.media) => {
    addQuery(media.mediaText, () => true);
    try {
      addRules(sheet.cssRules, root);
    } catch {
      // The rules of another origin's sheet cannot be read.
      complete = false;
    }
  };
  const seen = new Set();
  for (const root of roots)
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets])
      if (!seen.has(sheet) && seen.add(sheet)) addSheet(sheet, root);
  return { steps: [...steps].sort((a, b) => a - b), complete };
}
