// Artifacts: their list in the rail, and the parts that the timeline and the pane share.

import { imageAddress } from "./api.js";
import { button, byId, counted, emptyState, h, icon, sync, time } from "./dom.js";
import { loadReceipts, RECEIPTS_AT_ONCE, setPane, state } from "./state.js";

/**
 * The server sends only bytes that match their receipt.
 * @param {string} room
 * @param {string} artifactId
 * @param {string} alt
 */
export function image(room, artifactId, alt) {
  const element = h("img", { loading: "lazy", decoding: "async", alt, src: imageAddress(room, artifactId) });
  element.addEventListener("error", () => {
    element.replaceWith(h("span", "broken", icon("alert"), "The image is missing or damaged"));
  });
  return element;
}

/** @type {(room: string, artifactId: string, alt: string) => HTMLElement} */
export const thumbnail = (room, artifact_id, alt) =>
  button("thumbnail", () => setPane({ artifact_id }), image(room, artifact_id, alt));

/**
 * What Arc itself saw on the page of a screenshot, whatever the agent says of it.
 * @param {Receipt} receipt
 */
export function findings({ url, console_errors, blocked_requests, overflows_horizontally, cut_at }) {
  if (url === undefined) return null;
  return h(
    "div",
    "badges",
    console_errors
      ? h("span", "badge bad", counted(console_errors, "console error"))
      : h("span", "badge good", "No console errors"),
    blocked_requests ? h("span", "badge warn", counted(blocked_requests, "blocked request")) : null,
    overflows_horizontally && h("span", "badge warn", "Overflows sideways"),
    cut_at ? h("span", "badge", `Cut at ${cut_at.toLocaleString()} px`) : null,
  );
}

/** @param {Receipt} receipt */
export function format({ media_type, width, height, bytes }) {
  const size =
    bytes < 1000
      ? `${bytes} B`
      : bytes < 999_500
        ? `${Math.round(bytes / 1000)} kB`
        : `${(bytes / 1e6).toFixed(1)} MB`;
  return `${media_type.replace("image/", "").toUpperCase()} · ${width} × ${height} · ${size}`;
}

/** @param {{room: string, receipt: Receipt}} item */
function drawReceipt({ room, receipt }) {
  return h(
    "li",
    { class: "card receipt", "data-artifact": receipt.artifact_id },
    thumbnail(room, receipt.artifact_id, receipt.alt),
    h(
      "div",
      "",
      h("h3", "clamp", receipt.alt),
      h("div", "row baseline", h("p", "grow quiet small line", format(receipt)), time(receipt.created_at)),
      h("p", { class: "mono quiet line", title: `SHA-256 ${receipt.sha256}` }, receipt.sha256),
    ),
  );
}

const noReceipts = () =>
  emptyState(
    "image",
    "No evidence yet",
    "Screenshots that agents take are kept here, each with its hash. To add an image yourself:",
    "arc artifact add --help",
  );

byId("more-receipts").addEventListener("click", () => {
  state.view.receiptLimit += RECEIPTS_AT_ONCE;
  loadReceipts();
});

export function drawReceipts() {
  const { id: room, receipts } = state.view;
  const [list, newest] = [byId("receipts-list"), receipts?.newest ?? []];
  sync(
    list,
    newest.map((receipt) => ({ room, receipt })),
    drawReceipt,
    receipts && noReceipts,
  );
  byId("more-receipts").hidden = newest.length >= (receipts?.total ?? 0);
  const open = state.panes.get(room)?.artifact_id;
  for (const card of list.querySelectorAll("li")) {
    card.ariaCurrent = open && card.dataset.artifact === open ? "true" : null;
  }
}
