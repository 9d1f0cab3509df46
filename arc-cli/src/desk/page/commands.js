// What agents ask the desk to show, and the offers that wait for the operator.

import { get } from "./api.js";
import { button, byId, flash, h, icon, sync } from "./dom.js";
import {
  currentRoom,
  enterRoom,
  loadReceipts,
  loadRooms,
  openTab,
  redraw,
  setPane,
  state,
  subscribe,
} from "./state.js";
import { focusMessage } from "./timeline.js";

/** Past this many, the oldest offer lapses. */
const MAX_OFFERS = 20;

/** @param {RoomEvent} command */
export async function obey(command) {
  if (command.verb === "open_preview" && command.presentation !== "opened") return offer(command);
  await enterRoom(command.room_id);
  if (state.view.id !== command.room_id) return;
  if (command.verb === "open_preview") {
    setPane(command);
  } else if (command.verb === "open_room") {
    flash(byId("room-header"));
  } else if (command.verb === "open_artifact") {
    openTab("receipts");
    setPane({ artifact_id: command.artifact_id });
  } else if (command.verb === "focus_message") {
    const { view } = state;
    if (command.artifact_id) view.pointedAt = await get(view.id, "receipt", { name: command.artifact_id });
    await loadReceipts();
    focusMessage(command.message_id ?? "");
  } else if (command.verb === "open_rail_tab" && command.tab) {
    openTab(command.tab);
    flash(byId("tabs"));
  }
}

/** @param {Preview} preview */
const subject = (preview) => preview.url ?? preview.path ?? `artifact ${preview.artifact_id}`;

/**
 * An offer neither changes the room on show nor loads anything.
 * @param {RoomEvent} command
 */
async function offer(command) {
  const others = state.offers.filter(
    (old) => old.room_id !== command.room_id || subject(old) !== subject(command),
  );
  state.offers = [command, ...others].slice(0, MAX_OFFERS);
  await loadRooms();
}

/** @param {RoomEvent} offered */
function withdraw(offered) {
  state.offers = state.offers.filter((other) => other !== offered);
  redraw();
}

/** @param {RoomEvent} offered */
async function accept(offered) {
  withdraw(offered);
  const entered = enterRoom(offered.room_id);
  setPane(offered);
  await entered;
  byId("pane").focus();
}

/**
 * The label is the agent's claim, so what will really open is always shown beside it.
 * @param {RoomEvent} offered
 * @param {string | undefined} elsewhere The name of its room, if that is not the one on show.
 */
function drawOffer(offered, elsewhere) {
  const kind = offered.url ? "a page" : offered.path ? "a file" : "an image";
  const what = offered.label ? h("strong", "", offered.label) : kind;
  const words = h(
    "p",
    "clamp",
    h("strong", "", offered.agent),
    elsewhere && ` in ${elsewhere}`,
    " wants to show you ",
    what,
  );
  return h(
    "li",
    "offer",
    icon("eye"),
    h("div", "grow", words, h("p", { class: "mono quiet line", title: subject(offered) }, subject(offered))),
    button("button primary", () => accept(offered), "Open"),
    button("button", () => withdraw(offered), "Dismiss"),
  );
}

subscribe(() => {
  const room = currentRoom();
  /** @param {string} id */
  const elsewhere = (id) => state.rooms?.find((other) => other.id === id && other !== room)?.name;
  const items = state.offers.map((offered) => ({
    offered,
    from: elsewhere(offered.room_id),
    // Spares `sync` comparing the text of whole files.
    toJSON: () => [offered.at, offered.room_id, subject(offered), elsewhere(offered.room_id)],
  }));
  sync(byId("offers"), items, ({ offered, from }) => drawOffer(offered, from));
  const waiting = state.offers.length > 0 ? `(${state.offers.length}) ` : "";
  document.title = `${waiting}${room ? `${room.name} · ` : ""}Arc desk`;
});
