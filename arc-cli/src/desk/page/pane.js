// The split pane, which shows one page, image, text file, run or list of calls at a time.

import { callsContent } from "./calls.js";
import { notLoaded } from "./connection.js";
import { byId, emptyState, h, icon, iconButton, region } from "./dom.js";
import { sync } from "./lists.js";
import { pageContent } from "./page.js";
import { drawArtifact } from "./receipts.js";
import { runContent } from "./run.js";
import { currentRoom, isCutOff, setPane, state, subscribe } from "./state.js";
import { filter, isTypingIn } from "./typing.js";

const [pane, split] = [byId("pane"), byId("split")];

/** @type {string | undefined} The key of the preview that is drawn. */
let drawn;
/** @type {Element | null} Where focus returns when the pane closes. */
let opener = null;

/** @param {string} why */
const cannotShow = (why) => emptyState("alert", "It cannot be shown", why);

/**
 * @param {Preview} preview
 * @returns {Content}
 */
function fileContent({ path = "", text, label, problem }) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const draw = () => {
    if (text === undefined) return problem ? cannotShow(problem) : notLoaded();
    return text
      ? region(path, h("pre", "", text))
      : emptyState("file", "Nothing to show", "The file is empty.");
  };
  const subtitle = label || name !== path ? path : undefined;
  return { symbol: "file", title: label ?? name, subtitle, facts: [text?.length, problem], draw };
}

/**
 * @param {string} id
 * @param {string | undefined} label
 * @returns {Content}
 */
function artifactContent(id, label) {
  const { id: room, receiptsById, receipts } = state.view;
  const receipt = receiptsById.get(id) ?? receipts?.newest.find(({ artifact_id }) => artifact_id === id);
  const names = { symbol: /** @type {const} */ ("image"), title: "Artifact", subtitle: id, facts: receipt };
  if (!receipt) return { ...names, draw: notLoaded };
  if (receipt instanceof Error) return { ...names, draw: () => cannotShow(receipt.message) };
  return { ...names, title: label ?? receipt.alt, draw: () => drawArtifact(room, receipt) };
}

/** @param {Preview} preview */
function contentOf(preview) {
  if (preview.url) return pageContent(preview.url, preview);
  if (preview.artifact_id) return artifactContent(preview.artifact_id, preview.label);
  if (preview.flow) return runContent(preview.flow);
  return preview.calls ? callsContent(preview.calls.agent) : fileContent(preview);
}

/** @param {Content} content */
function drawContent({ symbol, title, subtitle, tool, draw }) {
  const names = h(
    "div",
    "grow",
    h("h2", { class: "line", title }, title),
    subtitle && h("p", { class: "mono quiet line", title: subtitle }, subtitle),
  );
  const header = h(
    "header",
    "row flash",
    icon(symbol),
    names,
    tool?.(),
    iconButton("expand", "Hide or show the timeline", () => split.classList.toggle("expanded")),
    iconButton("close", "Close the preview", close),
  );
  return h("div", "sheet", header, draw());
}

function close() {
  const hadFocus = pane.contains(document.activeElement);
  setPane(undefined);
  if (hadFocus && opener instanceof HTMLElement) opener.focus();
}

addEventListener("keydown", (event) => {
  // Escape has a job of its own in these two cases.
  if (event.key === "Escape" && !event.isComposing && !isTypingIn(filter)) close();
});

subscribe(() => {
  const preview = currentRoom() && state.view.pane;
  if (preview?.key !== drawn && !pane.contains(document.activeElement)) opener = document.activeElement;
  drawn = preview?.key;
  pane.hidden = byId("divider").hidden = !preview;
  if (!preview) split.classList.remove("expanded");
  const content = preview && contentOf(preview);
  const items = content ? [{ ...content, key: `${drawn} ${content.symbol}`, cutOff: isCutOff() }] : [];
  sync(pane, items, drawContent);
  content?.fill?.(pane);
});
