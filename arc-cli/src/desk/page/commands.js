// What agents ask the desk to show, and the offers that wait for the operator.

import { get } from "./api.js";
import { button, byId, flash, h, icon } from "./dom.js";
import { sync } from "./lists.js";
import { revealReceipt } from "./receipts.js";
import {
  currentRoom,
  enterRoom,
  loadReceipts,
  loadRooms,
  loadTimeline,
  openTab,
  redraw,
  roomById,
  setPane,
  state,
  subscribe,
} from "./state.js";
import { focusMessage } from "./timeline.js";
import { filter, isTyping, isTypingIn } from "./typing.js";

/** Past this many, the oldest offer lapses. */
const MAX_OFFERS = 20;

/** @param {RoomEvent} command */
export async function obey(command) {
  await loadRooms();
  if (needsConsent(command)) offer(command);
  else await carryOut(command);
}

/** @param {RoomEvent} command */
function needsConsent({ verb, presentation, url, room_id }) {
  if (verb === "open_preview" && presentation !== "opened") return true;
  if (url && roomById(room_id)?.access !== "full") return true;
  // These would take away the field that the operator is writing in.
  if (room_id !== state.view.id) return state.view.draft !== "" || isTypingIn(filter);
  return (verb === "open_rail_tab" || verb === "open_artifact") && isTypingIn(filter);
}

/** @param {RoomEvent} command */
async function carryOut(command) {
  const { verb, artifact_id, tab } = command;
  const entered = enterRoom(command.room_id);
  const { view } = state;
  if (verb === "open_preview") {
    setPane({ ...command, hidden: isTyping() });
  } else if (verb === "open_room") {
    flash(byId("room-header"));
  } else if (verb === "open_rail_tab" && tab) {
    openTab(tab);
    flash(byId("tabs"));
  } else if (verb === "open_artifact" || verb === "focus_message") {
    if (verb === "open_artifact") {
      openTab("receipts");
      setPane({ artifact_id });
    }
    if (artifact_id) view.pointedAt = await get(view.id, "receipt", { name: artifact_id });
    await Promise.all([entered, loadTimeline(), loadReceipts()]);
    if (state.view !== view) return;
    if (verb === "open_artifact") revealReceipt(artifact_id ?? "");
    else focusMessage(command.message_id ?? "");
  }
}

/**
 * @param {RoomEvent} command
 * @returns {[kind: string, subject: string]} What sort of thing it shows, and exactly which.
 */
function describe({ url, path, artifact_id, message_id, tab, room_id }) {
  if (url) return ["a page", url];
  if (path) return ["a file", path];
  if (message_id) return ["a message", `message ${message_id}`];
  if (artifact_id) return ["an image", `artifact ${artifact_id}`];
  return tab ? ["a list", `the ${tab} tab`] : ["their room", `room ${room_id}`];
}

/** @param {RoomEvent} command */
const keyOf = (command) => [command.room_id, ...describe(command)].join(" ");

/**
 * An offer neither changes the room on show nor loads anything. It moves no other offer either.
 * @param {RoomEvent} command
 */
function offer(command) {
  const place = state.offers.findIndex((other) => keyOf(other) === keyOf(command));
  state.offers =
    place < 0 ? [...state.offers, command].slice(-MAX_OFFERS) : state.offers.with(place, command);
  redraw();
}

/** @param {string} key */
function withdraw(key) {
  const offered = state.offers.find((other) => keyOf(other) === key);
  state.offers = state.offers.filter((other) => other !== offered);
  redraw();
  return offered;
}

/** @param {string} key */
async function accept(key) {
  const offered = withdraw(key);
  const done = offered && carryOut(offered);
  if (offered?.verb === "open_preview") byId("pane").focus();
  await done;
}

/**
 * Without a file's text, which would be slow to compare.
 * @param {RoomEvent} offered
 */
function summary(offered) {
  const [room, [kind, subject]] = [roomById(offered.room_id), describe(offered)];
  const elsewhere = room === currentRoom() ? undefined : room?.name;
  const leavesSeal = Boolean(offered.url) && room?.access === "sealed";
  return {
    key: keyOf(offered),
    agent: offered.agent,
    label: offered.label,
    kind,
    subject,
    elsewhere,
    leavesSeal,
  };
}

/**
 * The label is the agent's claim, so what will really open is always shown beside it.
 * @param {ReturnType<typeof summary>} offered
 */
function drawOffer({ key, agent, label, kind, subject, elsewhere, leavesSeal }) {
  const words = h(
    "p",
    "clamp",
    h("strong", "", agent),
    elsewhere && ` in ${elsewhere}`,
    " wants to show you ",
    label ? h("strong", "", label) : kind,
  );
  const text = h(
    "div",
    "grow",
    words,
    h("p", { class: "mono quiet line", title: subject }, subject),
    leavesSeal && h("p", "small toned warn", "It would run in your browser, which is not sealed."),
  );
  return h(
    "li",
    "offer",
    icon("eye"),
    text,
    button("button primary", () => accept(key), "Open"),
    button("button", () => withdraw(key), "Dismiss"),
  );
}

subscribe(() => {
  sync(byId("offers"), state.offers.map(summary), drawOffer);
  const waiting = state.offers.length > 0 ? `(${state.offers.length}) ` : "";
  const room = currentRoom();
  document.title = `${waiting}${room ? `${room.name} · ` : ""}Arc desk`;
});
