// Artifacts: their list in the rail, and the parts that the timeline and the pane share.

import { getFile, imageAddress, Refusal } from "./api.js";
import { notLoaded } from "./connection.js";
import { badge, button, byId, counted, emptyState, flash, h, icon, joined, region, time } from "./dom.js";
import { sync } from "./lists.js";
import { guardingPointer } from "./pointer.js";
import { loadReceipts, RECEIPTS_AT_ONCE, setPane, state } from "./state.js";

/**
 * Why an image is not shown. Only damage is an alarm.
 * @param {unknown} error
 */
export function missingImage(error) {
  const code = error instanceof Refusal ? error.code : undefined;
  if (code === "storage") return h("span", "broken bad", icon("alert"), "The image is missing or damaged");
  if (code === "not_found") return h("span", "broken", "The artifact has been removed");
  return h("span", "broken", code && error instanceof Error ? error.message : "Arc did not answer");
}

/**
 * The server sends only bytes that match their receipt.
 * @param {string} room
 * @param {string} name The artifact's id.
 * @param {string} alt
 */
export function image(room, name, alt) {
  const element = h("img", { loading: "lazy", decoding: "async", alt, src: imageAddress(room, name) });
  // An image's error has no reason, so that is asked for.
  element.addEventListener("error", async () => {
    const undrawable = () => h("span", "broken", "This browser could not show the image");
    element.replaceWith(await getFile(room, "image", { name }).then(undrawable, missingImage));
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
export function findings(receipt) {
  if (receipt.url === undefined) return null;
  const {
    console_errors,
    conditions: { mocks = [] } = {},
    mocked_requests,
    cut_at,
    visible_percent,
  } = receipt;
  /** @type {(tone: string, count: number | undefined, noun: string) => HTMLElement | null} */
  const tally = (tone, count, noun) => (count ? badge(tone, counted(count, noun)) : null);
  return h(
    "div",
    "badges",
    tally("bad", console_errors, "console error") ?? badge("good", "No console errors"),
    tally("bad", receipt.failed_requests, "failed request"),
    tally("warn", receipt.blocked_requests, "blocked request"),
    tally("warn", mocked_requests, "mocked request") ?? tally("warn", mocks.length, "mock"),
    receipt.overflows_horizontally && badge("warn", "Overflows sideways"),
    cut_at ? badge("", `Cut at ${cut_at.toLocaleString()} px`) : null,
    visible_percent !== undefined && badge("warn", `${visible_percent}% of the element shows`),
    ...emulated(receipt).map((words) => badge("accent", words)),
  );
}

/**
 * Each condition but the size and the mocks, such as "color scheme dark".
 * @param {Receipt} receipt
 */
function emulated({ conditions: { width, height, mocks, ...others } = {} }) {
  const set = Object.entries(others).filter(([, value]) => value);
  return set.map(([name, value]) => `${name.replaceAll("_", " ")}${value === true ? "" : ` ${value}`}`);
}

/** @param {Mock} mock */
function drawMock({ method, url, status, content_type, delay }) {
  const answer = joined(status, content_type, delay && `after ${delay} s`);
  return h("p", "mono", method && `${method} `, url, answer && ` → ${answer}`);
}

/** @param {Receipt} receipt */
function format({ media_type, width, height, bytes }) {
  const size =
    bytes < 1000
      ? `${bytes} B`
      : bytes < 999_500
        ? `${Math.round(bytes / 1000)} kB`
        : `${(bytes / 1e6).toFixed(1)} MB`;
  return `${media_type.replace("image/", "").toUpperCase()} · ${width} × ${height} · ${size}`;
}

/**
 * An image with all of its receipt.
 * @param {string} room
 * @param {Receipt} receipt
 */
export function drawArtifact(room, receipt) {
  const { viewport, conditions, lifted_conditions: lifted } = receipt;
  /** @type {(term: string, ...details: import("./dom.js").Child[]) => HTMLElement[]} */
  const fact = (term, ...details) =>
    details.some(Boolean) ? [h("dt", "", term), h("dd", "", ...details)] : [];
  const facts = h(
    "dl",
    "facts",
    ...fact("Shows", receipt.alt),
    ...fact("Description", receipt.description),
    ...fact("Page", receipt.title, receipt.url && h("p", "mono quiet", receipt.url), findings(receipt)),
    ...fact("Viewport", viewport && `${viewport.width} × ${viewport.height}`),
    // An old receipt says nothing of conditions, which is not to say that it had none.
    ...fact("Conditions", conditions && (joined(...emulated(receipt)) || "None")),
    ...fact("Mocks", ...(conditions?.mocks?.map(drawMock) ?? [conditions && "None"])),
    ...fact("Set earlier", lifted && `${lifted.join(", ").replaceAll("_", " ")}, which may still show`),
    ...fact("Saved by", `${receipt.agent}, `, time(receipt.created_at)),
    ...fact("Image", format(receipt)),
    ...fact("SHA-256", h("span", "mono", receipt.sha256)),
  );
  return region("Artifact", h("figure", "picture", image(room, receipt.artifact_id, receipt.alt)), facts);
}

/** @param {{key: string, room: string, receipt: Receipt, open: boolean}} item */
function drawReceipt({ room, receipt, open }) {
  return h(
    "li",
    { class: "card receipt", "data-artifact": receipt.artifact_id, "aria-current": open ? "true" : "" },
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

const list = byId("receipts-list");

/** Those that are listed, newest first, and then any older one that an agent pointed at. */
export function knownReceipts() {
  const { receipts: { newest = [] } = {}, pointedAt } = state.view;
  const isListed = newest.some((receipt) => receipt.artifact_id === pointedAt?.artifact_id);
  return pointedAt && !isListed ? [...newest, pointedAt] : newest;
}

/** @param {string} artifactId */
export function revealReceipt(artifactId) {
  const card = [...list.querySelectorAll("li")].find((card) => card.dataset.artifact === artifactId);
  if (!card) return;
  guardingPointer(() => card.scrollIntoView({ block: "nearest" }));
  flash(card);
}

/** The focus goes to the first of them, since the button moves far down or goes. */
async function showOlder() {
  const { view } = state;
  const listed = view.receipts?.newest.length ?? 0;
  view.receiptLimit += RECEIPTS_AT_ONCE;
  await loadReceipts();
  const stayed = [older, document.body].some((element) => element === document.activeElement);
  if (state.view === view && stayed) list.children[listed]?.querySelector("button")?.focus();
}

const older = button({ id: "more-receipts", class: "button" }, showOlder, "Show older receipts");
list.after(older);

export function drawReceipts() {
  const { id: room, receipts, pane } = state.view;
  const items = knownReceipts().map((receipt) => {
    return {
      key: `${room} ${receipt.artifact_id}`,
      room,
      receipt,
      open: receipt.artifact_id === pane?.artifact_id,
    };
  });
  sync(list, items, drawReceipt, receipts ? noReceipts : notLoaded);
  older.hidden = !receipts || receipts.newest.length >= receipts.total;
}
