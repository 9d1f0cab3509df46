// The room's messages, oldest first, and the box in which the operator adds one.

import { post } from "./api.js";
import { notLoaded } from "./connection.js";
import { button, byId, emptyState, flash, h, icon, reporting, time } from "./dom.js";
import { sync } from "./lists.js";
import { guardingPointer } from "./pointer.js";
import { findings, knownReceipts, thumbnail } from "./receipts.js";
import { loadTimeline, redraw, setPane, state, subscribe } from "./state.js";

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
  run_ended: ["flow", "bad", "ran a flow"],
  posted: ["note", "", "noted"],
};

/** @type {Record<string, string>} */
const ENDINGS = {
  closed: "is no longer browsing",
  idle: "left the browser idle, so it was closed",
  crashed: "lost the browser in a crash",
  revoked: "lost the browser when the room's access changed",
};

const [scroller, list] = [byId("timeline-scroller"), byId("timeline")];

/** Whether the newest message is kept in view. */
let following = true;
/** The room that is drawn. */
let drawn = state.view;

/** @param {RoomEvent} event */
function drawMessage(event) {
  const [symbol, tone, words] = KINDS[event.type] ?? ["time", "", event.type.replaceAll("_", " ")];
  const { receipt, name: flow, run_id } = event;
  const removed = receipt === null;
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
    run_id && button("button", () => setPane({ flow, run_id }), "Show the run"),
  );
  const attributes = { class: "message", id: event.message_id ?? "", tabindex: "-1" };
  return h("li", attributes, h("span", `marker ${event.passed ? "good" : tone}`, icon(symbol)), body);
}

/**
 * The run's own message follows it, and says more.
 * @param {RoomEvent} event
 */
const isEndOfRunsBrowser = ({ type, reason, agent }) =>
  type === "session_closed" && reason === "closed" && agent?.startsWith("flow:");

/** The timeline ends with the host and receipts do not, so they stand in for their lost messages. */
function messages() {
  const { id: room_id, timeline = [] } = state.view;
  const posted = new Set(timeline.map((event) => event.message_id));
  /** @type {RoomEvent[]} */
  const restored = knownReceipts()
    .filter((receipt) => !posted.has(receipt.message_id))
    .map((receipt) => {
      const { created_at: at, message_id, agent, artifact_id, alt } = receipt;
      return { type: "artifact_saved", room_id, at, message_id, agent, artifact_id, alt, receipt };
    });
  return [...restored, ...timeline.filter((event) => !isEndOfRunsBrowser(event))]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map((event) => ({ ...event, key: `${room_id} ${event.message_id}` }));
}

/** @param {string} id */
export function focusMessage(id) {
  const message = [...list.children].find((child) => child.id === id);
  if (!(message instanceof HTMLElement)) throw new Error("The message has left the timeline.");
  byId("split").classList.remove("expanded");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  message.ariaCurrent = "true";
  following = false;
  guardingPointer(() => message.scrollIntoView({ block: "start" }));
  if (document.activeElement === document.body) message.focus({ preventScroll: true });
  flash(message);
}

const size = () => `${scroller.clientHeight} of ${scroller.scrollHeight}`;
let followedSize = "";

function follow() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
  followedSize = size();
}

scroller.addEventListener("scroll", () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 4;
  // A change of size scrolls too, and that is not the operator leaving the end.
  if (atEnd || size() === followedSize) following = atEnd;
});
const resizes = new ResizeObserver(follow);
for (const part of [scroller, list]) resizes.observe(part);

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const { view } = state;
  const text = view.draft.trim();
  if (!text) return;
  view.draft = "";
  following = true;
  redraw();
  reporting(async () => {
    await post(view.id, "post", { text }).catch((error) => {
      view.draft ||= text;
      redraw();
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
  sync(list, loaded ? messages() : [], drawMessage, loaded ? nothingYet : notLoaded);
  follow();
});
