// The documents that the room's agents can read.

import { get } from "./api.js";
import { notLoaded } from "./connection.js";
import { button, byId, counted, emptyState, h, icon } from "./dom.js";
import { sync } from "./lists.js";
import { isCutOff, setPane, state } from "./state.js";
import { filter } from "./typing.js";

/** A folder may have tens of thousands. The filter reaches the rest. */
const MAX_SHOWN = 300;

/** @param {{key: string, room: string, path: string, open: boolean}} item */
function drawFile({ room, path, open }) {
  const show = async () => {
    const file = await get(room, "file", { name: path });
    if (state.view.id === room) setPane(file);
  };
  const cut = path.lastIndexOf("/") + 1;
  const name = h("span", "grow", h("span", "quiet", path.slice(0, cut)), path.slice(cut));
  return h("li", "", button({ class: "file", "aria-current": open ? "true" : "" }, show, icon("file"), name));
}

/** @param {string[] | Error} documents */
function whyEmpty(documents) {
  if (documents instanceof Error)
    return emptyState("alert", "The folder cannot be listed", documents.message);
  if (documents.length > 0) return emptyState("file", "No match", "No document has that in its path.");
  return emptyState(
    "file",
    "No documents",
    "Markdown files in the work folder are listed here, unless they are hidden, ignored or denied.",
  );
}

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase();

export function drawFiles() {
  const { id: room, documents, pane } = state.view;
  const all = Array.isArray(documents) ? documents : [];
  const wanted = folded(state.view.filter.trim());
  const matching = wanted ? all.filter((path) => folded(path).includes(wanted)) : all;
  const items = matching
    .slice(0, MAX_SHOWN)
    .map((path) => ({ key: `${room} ${path}`, room, path, open: path === pane?.path }));
  sync(byId("files-list"), items, drawFile, documents ? () => whyEmpty(documents) : notLoaded);
  filter.hidden = all.length === 0;
  const total = counted(matching.length, "document");
  const summary =
    matching.length > MAX_SHOWN ? `The first ${MAX_SHOWN} of ${total}. Filter to find others.` : total;
  const waiting = documents || isCutOff() ? "" : "Listing the folder…";
  byId("files-note").textContent = matching.length > 0 ? summary : waiting;
}
