// The room's messages, oldest first, and the box in which the operator adds one.

import { post } from "./api.js";
import { byId, emptyState, flash, h, icon, reporting, sync, time } from "./dom.js";
import { findings, thumbnail } from "./receipts.js";
import { loadTimeline, state, subscribe } from "./state.js";

/** @type {Record<string, [icon: import("./dom.js").Icon, tone: string, words: string]>} */
const KINDS = {
  target_started: ["play", "", "started"],
  target_healthy: ["check", "good", "is healthy"],
  target_unhealthy: ["alert", "warn", "stopped answering"],
  target_crashed: ["alert", "bad", "crashed"],
  target_restarting: ["reload", "warn", "is restarting"],
  target_failed: ["alert", "bad", "failed"],
  target_stopped: ["stop", "", "stopped"],
  page_opened: ["globe", "accent", "opened a page"],
  session_closed: ["close", "", "has no browser any more"],
  artifact_saved: ["image", "accent", "saved evidence"],
  posted: ["note", "", "noted"],
};

/** @type {Record<string, string>} */
const ENDINGS = {
  closed: "is no longer browsing",
  idle: "left the browser idle, so it was closed",
  crashed: "lost the browser in a crash",
  revoked: "lost the browser with Full Access",
};

const [scroller, list] = [byId("timeline-scroller"), byId("timeline")];

/** Whether the newest message is kept in view. */
let following = true;
/** The room that is drawn. */
let drawn = state.view;

/** @param {{event: RoomEvent, receipt?: Receipt, removed: boolean}} item */
function drawMessage({ event, receipt, removed }) {
  const [symbol, tone, words] = KINDS[event.type] ?? ["time", "", event.type.replaceAll("_", " ")];
  const who = h("strong", "", event.agent ?? event.name ?? "You");
  const heading = h("p", "grow", who, ` ${ENDINGS[event.reason ?? ""] ?? words}`);
  const showsUrl = event.type === "page_opened" || event.type === "target_healthy";
  const body = h(
    "div",
    "grow",
    h("div", "row baseline", heading, time(event.at)),
    event.text && h("p", "note", event.text),
    event.detail && h("p", "quiet", event.detail),
    (event.alt || event.title) && h("p", "clamp", event.alt ?? event.title),
    showsUrl && h("p", "mono quiet line", event.url),
    removed && h("p", "quiet", "The artifact has been removed."),
    event.artifact_id && !removed && thumbnail(event.room_id, event.artifact_id, event.alt ?? ""),
    receipt && findings(receipt),
  );
  const attributes = { class: "message", id: event.message_id ?? "", tabindex: "-1" };
  return h("li", attributes, h("span", `marker ${tone}`, icon(symbol)), body);
}

/** The timeline ends with the host and receipts do not, so they stand in for their lost messages. */
function messages() {
  const { id: room_id, timeline = [], receipts, pointedAt } = state.view;
  const known = [...(receipts?.newest ?? []), ...(pointedAt ? [pointedAt] : [])];
  const byMessage = new Map(known.map((receipt) => [receipt.message_id, receipt]));
  const posted = new Set(timeline.map((event) => event.message_id));
  /** @type {RoomEvent[]} */
  const restored = [...byMessage.values()]
    .filter((receipt) => !posted.has(receipt.message_id))
    .map(({ created_at: at, message_id, agent, artifact_id, alt }) => {
      return { type: "artifact_saved", room_id, at, message_id, agent, artifact_id, alt };
    });
  // A message that is newer than the list of receipts is not in it either.
  const listed = receipts?.total === receipts?.newest.length ? state.view.listedMessages : new Set();
  return [...restored, ...timeline]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map((event) => {
      const receipt = byMessage.get(event.message_id ?? "");
      return {
        event,
        receipt,
        removed: event.type === "artifact_saved" && !receipt && listed.has(event.message_id),
      };
    });
}

/** @param {string} id */
export function focusMessage(id) {
  const message = [...list.children].find((child) => child.id === id);
  if (!(message instanceof HTMLElement)) throw new Error("The message has left the timeline.");
  byId("split").classList.remove("expanded");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  message.ariaCurrent = "true";
  following = false;
  message.scrollIntoView({ block: "start" });
  if (!(document.activeElement instanceof HTMLInputElement)) message.focus({ preventScroll: true });
  flash(message);
}

function follow() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
}

scroller.addEventListener("scroll", () => {
  following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
});
new ResizeObserver(follow).observe(scroller);

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const note = /** @type {HTMLInputElement} */ (byId("note"));
  const text = note.value.trim();
  if (!text) return;
  note.value = "";
  following = true;
  reporting(async () => {
    await post(state.view.id, "post", { text }).catch((error) => {
      note.value ||= text;
      throw error;
    });
    await loadTimeline();
  });
});

const nothingYet = () =>
  emptyState(
    "time",
    "Nothing has happened here yet",
    "Servers that agents start, pages they open and evidence they save appear here. An agent connects by running:",
    "arc mcp",
  );

subscribe(() => {
  if (drawn !== state.view) following = true;
  drawn = state.view;
  const loaded = drawn.timeline && drawn.receipts;
  sync(list, loaded ? messages() : [], drawMessage, loaded && nothingYet);
  follow();
});
