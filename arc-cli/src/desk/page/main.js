// Connects the page to the host's events, and keeps it fresh.

import { obey } from "./commands.js";
import { byId, reporting } from "./dom.js";
import "./rooms.js";
import "./rail.js";
import "./pane.js";
import "./split.js";
import {
  enterRoom,
  loadActivity,
  loadDocuments,
  loadEverything,
  loadReceipts,
  loadRooms,
  loadTimeline,
  redraw,
  state,
  subscribe,
} from "./state.js";

/** Log lines, tool calls and new rooms are not events, so the page asks for them. */
const ACTIVITY_INTERVAL_MS = 1000;
const DOCUMENTS_INTERVAL_MS = 5000;

/** Commands take effect in the order in which they were given. */
let commands = Promise.resolve();

/** @param {RoomEvent} event */
function receive(event) {
  if (event.type === "ui_command") {
    commands = commands.then(() => reporting(() => obey(event)));
    return;
  }
  forget(event);
  if (["lagged", "room_changed", "room_removed"].includes(event.type)) {
    loadEverything();
  } else if (event.room_id === state.view.id) {
    loadTimeline();
    if (event.type.startsWith("artifact_")) loadReceipts();
    else loadActivity();
  } else if (event.message_id) {
    state.unread.add(event.room_id);
    loadRooms();
  }
}

/**
 * Drops the offers and panes that show something which has been removed.
 * @param {RoomEvent} event
 */
function forget({ type, room_id, artifact_id }) {
  if (type !== "room_removed" && type !== "artifact_removed") return;
  /** @param {Preview | undefined} shown */
  const isGone = (shown) => type === "room_removed" || shown?.artifact_id === artifact_id;
  state.offers = state.offers.filter((offer) => offer.room_id !== room_id || !isGone(offer));
  if (isGone(state.panes.get(room_id))) state.panes.delete(room_id);
  if (room_id === state.view.id && isGone(state.view.pointedAt)) state.view.pointedAt = undefined;
  redraw();
}

function listen() {
  const events = new EventSource("api/events");
  events.onmessage = (message) => receive(JSON.parse(message.data));
  events.onopen = () => {
    state.connection = "live";
    loadEverything();
  };
  events.onerror = () => {
    state.connection = "gone";
    redraw();
  };
  // A page kept for the back button must not count as a listener.
  addEventListener("pagehide", () => events.close(), { once: true });
}

/**
 * @param {number} interval
 * @param {(() => unknown)[]} loaders
 */
function poll(interval, ...loaders) {
  setInterval(() => {
    if (state.connection === "live" && !document.hidden) for (const load of loaders) load();
  }, interval);
}

subscribe(() => {
  const words = { connecting: "Connecting", live: "Live", gone: "Disconnected" }[state.connection];
  if (byId("connection").textContent !== words) byId("connection").textContent = words;
  document.body.dataset.connection = state.connection;
  byId("gone").hidden = state.connection !== "gone";
});

listen();
addEventListener("pageshow", (event) => event.persisted && listen());
addEventListener("hashchange", () => enterRoom(location.hash.slice(1)));
poll(ACTIVITY_INTERVAL_MS, loadRooms, loadActivity);
poll(DOCUMENTS_INTERVAL_MS, loadDocuments);
