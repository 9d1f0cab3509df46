// The split pane, which shows one page, image or text file at a time.

import { get } from "./api.js";
import { byId, emptyState, flash, h, icon, iconButton, time } from "./dom.js";
import { findings, format, image } from "./receipts.js";
import { setPane, state, subscribe } from "./state.js";

/**
 * The page keeps its own origin, without which its modules and storage would break. That origin is
 * never the desk's, which refuses to be framed. It gets no popups, dialogs or downloads, and cannot
 * navigate the desk.
 */
const SANDBOX = "allow-scripts allow-forms allow-same-origin";

const [pane, split] = [byId("pane"), byId("split")];

/** @type {Preview | undefined} */
let drawn;
/** @type {Element | null} Where focus returns when the pane closes. */
let opener = null;

/**
 * @param {import("./dom.js").Icon} symbol
 * @param {string} title
 * @param {string | undefined} subtitle
 * @param {HTMLElement[]} tools
 */
function header(symbol, title, subtitle, ...tools) {
  const names = h(
    "div",
    "grow",
    h("h2", { class: "line", title }, title),
    subtitle && h("p", { class: "mono quiet line", title: subtitle }, subtitle),
  );
  const expand = iconButton("expand", "Hide or show the timeline", () => split.classList.toggle("expanded"));
  return h(
    "header",
    "row",
    icon(symbol),
    names,
    ...tools,
    expand,
    iconButton("close", "Close the preview", close),
  );
}

/**
 * @param {string} url
 * @param {string | undefined} label
 */
function page(url, label) {
  const address = new URL(url);
  // A content security policy cannot name an IPv6 address.
  if (address.hostname === "[::1]") address.hostname = "localhost";
  const title = label ?? "Page";
  const frame = () =>
    h("iframe", { sandbox: SANDBOX, referrerpolicy: "no-referrer", title, src: address.href });
  const reload = iconButton("reload", "Reload the page", () =>
    pane.querySelector("iframe")?.replaceWith(frame()),
  );
  return [header("globe", title, url, reload), frame()];
}

/** @param {Preview} preview */
function file({ path = "", text, label }) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const content = text
    ? h("pre", { class: "content", tabindex: "0", role: "region", "aria-label": path }, text)
    : emptyState("file", "Nothing to show", "The file is empty.");
  return [header("file", label ?? name, label || name !== path ? path : undefined), content];
}

/**
 * @param {string} room
 * @param {Receipt} receipt
 * @param {string | undefined} label
 */
function artifact(room, receipt, label) {
  /** @type {(term: string, ...details: import("./dom.js").Child[]) => HTMLElement[]} */
  const fact = (term, ...details) =>
    details.some(Boolean) ? [h("dt", "", term), h("dd", "", ...details)] : [];
  const facts = h(
    "dl",
    "facts",
    ...fact("Shows", receipt.alt),
    ...fact("Description", receipt.description),
    ...fact("Page", receipt.title, receipt.url && h("p", "mono quiet", receipt.url), findings(receipt)),
    ...fact("Saved by", `${receipt.agent}, `, time(receipt.created_at)),
    ...fact("Image", format(receipt)),
    ...fact("SHA-256", h("span", "mono", receipt.sha256)),
  );
  const picture = h("figure", "", image(room, receipt.artifact_id, receipt.alt));
  const content = h(
    "div",
    { class: "content", tabindex: "0", role: "region", "aria-label": "Artifact" },
    picture,
    facts,
  );
  return [header("image", label ?? receipt.alt, receipt.artifact_id), content];
}

/**
 * @param {string} room
 * @param {Preview} preview
 */
async function parts(room, preview) {
  if (preview.url) return page(preview.url, preview.label);
  if (!preview.artifact_id) return file(preview);
  return get(room, "receipt", { name: preview.artifact_id }).then(
    (receipt) => artifact(room, receipt, preview.label),
    (error) => [
      header("image", "Artifact", preview.artifact_id),
      emptyState("alert", "It cannot be shown", error.message),
    ],
  );
}

function close() {
  const hadFocus = pane.contains(document.activeElement);
  setPane(undefined);
  if (hadFocus && opener instanceof HTMLElement) opener.focus();
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !(event.target instanceof HTMLInputElement)) close();
});

subscribe(async () => {
  const preview = state.panes.get(state.view.id);
  if (preview === drawn) return;
  drawn = preview;
  if (!pane.contains(document.activeElement)) opener = document.activeElement;
  pane.replaceChildren();
  pane.hidden = byId("divider").hidden = !preview;
  if (!preview) return split.classList.remove("expanded");
  const content = await parts(state.view.id, preview);
  if (preview !== drawn) return;
  pane.replaceChildren(...content);
  if (content[0]) flash(content[0]);
});
