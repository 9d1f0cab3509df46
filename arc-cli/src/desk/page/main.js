// Connects the page to the host's events, and keeps it fresh.

import "./saved.js";
import "./typing.js";
import "./rooms.js";
import "./rail.js";
import "./pane.js";
import "./split.js";
import { obey } from "./commands.js";
import { listen } from "./connection.js";
import { reporting } from "./dom.js";
import {
  enterRoom,
  forgetRoom,
  loadActivity,
  loadCalls,
  loadDocuments,
  loadEverything,
  loadFlows,
  loadPane,
  loadReceipts,
  loadRooms,
  loadTimeline,
  redraw,
  state,
  viewOf,
} from "./state.js";

/** Log lines and new rooms are not events, so the page asks for them. A flood of calls would crowd events out. */
const ACTIVITY_INTERVAL_MS = 1000;
/** The list of documents and the staleness of runs each take a look at the work folder. */
const FOLDER_INTERVAL_MS = 5000;

/** Commands take effect in the order in which they were given. */
let commands = Promise.resolve();

/** @param {RoomEvent} event */
function receive(event) {
  const { type, room_id } = event;
  if (type === "ui_command") {
    commands = commands.then(() => reporting(() => obey(event)));
    return;
  }
  if (type === "room_removed") forgetRoom(room_id);
  if (type === "artifact_removed") forgetArtifact(event);
  if (type === "run_started") viewOf(room_id).running = event;

  if (["lagged", "room_changed", "room_removed"].includes(type)) {
    loadEverything();
  } else if (room_id === state.view.id) {
    loadTimeline();
    if (type.startsWith("artifact_")) loadReceipts();
    else if (/^(flow|run)_/.test(type)) Promise.all([loadFlows(), loadPane()]);
    else loadActivity();
  } else if (event.message_id) {
    viewOf(room_id).unread = true;
    loadRooms();
  }
}

/**
 * Drops the offers and the pane that show an artifact which has been removed.
 * @param {RoomEvent} event
 */
function forgetArtifact({ room_id, artifact_id = "" }) {
  const view = viewOf(room_id);
  state.offers = state.offers.filter(
    (offer) => offer.room_id !== room_id || offer.artifact_id !== artifact_id,
  );
  if (view.pane?.artifact_id === artifact_id) view.pane = undefined;
  if (view.pointedAt?.artifact_id === artifact_id) view.pointedAt = undefined;
  if (view.receiptsById.delete(artifact_id)) loadPane();
  redraw();
}

function loadFromFolder() {
  loadDocuments();
  if (state.tab === "flows") loadFlows();
  if (state.view.pane?.flow) loadPane();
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

listen(receive);
addEventListener("hashchange", () => enterRoom(location.hash.slice(1)));
poll(ACTIVITY_INTERVAL_MS, loadRooms, loadActivity, loadCalls);
poll(FOLDER_INTERVAL_MS, loadFromFolder);
