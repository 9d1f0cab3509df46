// The rail's tabs.

import { button, byId, h, icon } from "./dom.js";
import { drawFiles } from "./files.js";
import { drawFlows, knownFlows } from "./flows.js";
import { stepThrough } from "./lists.js";
import { drawPeople, people } from "./people.js";
import { drawReceipts } from "./receipts.js";
import { openTab, state, subscribe } from "./state.js";
import { drawWork } from "./work.js";

/**
 * @typedef {object} TabSpec
 * @property {Tab} name
 * @property {string} label
 * @property {import("./dom.js").Icon} symbol
 * @property {() => void} draw
 * @property {() => number | undefined} [count]
 * @property {() => number | undefined} [failed] How many of those have failed.
 */

const targets = () => state.view.activity?.targets;

/** @type {TabSpec[]} */
const TABS = [
  { name: "people", label: "People", symbol: "person", draw: drawPeople, count: () => people().length },
  {
    name: "work",
    label: "Work",
    symbol: "server",
    draw: drawWork,
    count: () => targets()?.length,
    failed: () => targets()?.filter((target) => target.state === "failed").length,
  },
  {
    name: "flows",
    label: "Flows",
    symbol: "flow",
    draw: drawFlows,
    count: () => knownFlows().length,
    failed: () => knownFlows().filter((flow) => flow.last_run?.passed === false).length,
  },
  {
    name: "receipts",
    label: "Receipts",
    symbol: "image",
    draw: drawReceipts,
    count: () => state.view.receipts?.total,
  },
  { name: "files", label: "Files", symbol: "file", draw: drawFiles },
];

const tabs = TABS.map((tab) => {
  const counter = h("span", "count");
  const attributes = { id: `tab-${tab.name}`, role: "tab", "aria-controls": tab.name };
  const element = button(
    attributes,
    () => openTab(tab.name),
    tab.label,
    h("span", "row", icon(tab.symbol), counter),
  );
  return { ...tab, counter, element };
});

const buttons = tabs.map((tab) => tab.element);
byId("tabs").append(...buttons);
byId("tabs").addEventListener("keydown", (event) => stepThrough(buttons, event)?.click());

subscribe(() => {
  for (const { name, element, counter, count, failed, draw } of tabs) {
    const selected = name === state.tab;
    element.ariaSelected = String(selected);
    element.tabIndex = selected ? 0 : -1;
    const [all, failures] = [count?.() ?? 0, failed?.() ?? 0];
    const shown = `${failures ? `${failures}/` : ""}${all > 99 ? "99+" : all || ""}`;
    // A click is lost if the text under it is replaced between press and release.
    if (counter.textContent !== shown) counter.textContent = shown;
    counter.classList.toggle("bad", failures > 0);
    element.title = failures ? `${failures} of ${all} failed` : "";
    byId(name).hidden = !selected;
    if (selected) draw();
  }
});
