// The rail's four tabs.

import { button, byId, h } from "./dom.js";
import { drawFiles } from "./files.js";
import { drawPeople, people } from "./people.js";
import { drawReceipts } from "./receipts.js";
import { openTab, state, subscribe } from "./state.js";
import { drawWork } from "./work.js";

/** @type {{name: Tab, label: string, draw: () => void, count: () => number | undefined}[]} */
const TABS = [
  { name: "people", label: "People", draw: drawPeople, count: () => people().length },
  { name: "work", label: "Work", draw: drawWork, count: () => state.view.activity?.targets.length },
  { name: "receipts", label: "Receipts", draw: drawReceipts, count: () => state.view.receipts?.total },
  { name: "files", label: "Files", draw: drawFiles, count: () => undefined },
];

const tabs = TABS.map((tab) => {
  const counter = h("span", "count");
  const attributes = { id: `tab-${tab.name}`, role: "tab", "aria-controls": tab.name };
  return { ...tab, counter, element: button(attributes, () => openTab(tab.name), tab.label, counter) };
});

byId("tabs").append(...tabs.map((tab) => tab.element));
byId("tabs").addEventListener("keydown", (event) => {
  const at = tabs.findIndex((tab) => tab.element === event.target);
  const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  const tab = next === undefined ? undefined : tabs.at(next);
  if (!tab) return;
  event.preventDefault();
  openTab(tab.name);
  tab.element.focus();
});

subscribe(() => {
  for (const { name, element, counter, count, draw } of tabs) {
    const selected = name === state.tab;
    element.ariaSelected = String(selected);
    element.tabIndex = selected ? 0 : -1;
    const number = count() ?? 0;
    counter.textContent = number > 99 ? "99+" : String(number || "");
    byId(name).hidden = !selected;
    if (selected) draw();
  }
});
