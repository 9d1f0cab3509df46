// The stream of the host's events, and whether Arc still answers.

import { getRooms } from "./api.js";
import { byId, emptyState } from "./dom.js";
import { isCutOff, loadEverything, redraw, state, subscribe } from "./state.js";

const PROBE_INTERVAL_MS = 2000;
/** A daemon that is suspended or stuck keeps its connections open, so only silence tells. */
const STALLED_AFTER_MS = 5000;

const STATUS = { connecting: "Connecting", live: "Live", stalled: "Not answering", gone: "Disconnected" };

/** @typedef {{event: RoomEvent} | {listening: boolean} | "who listens?"} Message */

/** @type {boolean | undefined} Whether the stream is open, once that is known. */
let listening;
/** @type {"live" | "stalled" | "gone"} What the latest probe found. */
let probed = "live";

function update() {
  const before = state.connection;
  const stream = listening === undefined ? "connecting" : listening ? "live" : "gone";
  state.connection = probed === "live" ? stream : probed;
  if (state.connection === before) return;
  if (state.connection === "live") loadEverything();
  redraw();
}

async function probe() {
  const stalled = setTimeout(() => {
    probed = "stalled";
    update();
  }, STALLED_AFTER_MS);
  const failure = await getRooms().then(
    () => undefined,
    (error) => error,
  );
  clearTimeout(stalled);
  if (!failure) probed = "live";
  else if (failure.cause?.name !== "TimeoutError") probed = "gone";
  update();
  setTimeout(probe, PROBE_INTERVAL_MS);
}

/**
 * A browser has six connections to a server for all of its tabs, and a stream takes one for good. So
 * the tab that holds a lock has the only stream, and passes on what comes.
 * @param {(event: RoomEvent) => void} receive
 */
function join(receive) {
  const [tabs, leaving] = [new BroadcastChannel(location.pathname), new AbortController()];
  /** @type {EventSource | undefined} */
  let stream;
  /** @param {Message} message */
  const hear = (message) => {
    if (message === "who listens?") {
      if (stream && listening !== undefined) tabs.postMessage({ listening });
    } else if ("event" in message) {
      receive(message.event);
    } else {
      // Events may have been missed while the stream passed from one tab to another.
      if (listening && message.listening) loadEverything();
      listening = message.listening;
      update();
    }
  };
  /** @param {Message} message */
  const tell = (message) => {
    tabs.postMessage(message);
    hear(message);
  };
  const lead = () => {
    stream = new EventSource("api/events");
    stream.onmessage = ({ data }) => tell({ event: JSON.parse(data) });
    stream.onopen = () => tell({ listening: true });
    stream.onerror = () => tell({ listening: false });
    return new Promise((release) => leaving.signal.addEventListener("abort", release));
  };
  // A page kept for the back button must neither count as a listener nor keep the lock.
  const leave = () => {
    stream?.close();
    tabs.close();
    leaving.abort();
  };
  tabs.onmessage = ({ data }) => hear(data);
  tabs.postMessage("who listens?");
  navigator.locks.request(location.pathname, { signal: leaving.signal }, lead).catch(() => {});
  addEventListener("pagehide", leave, { once: true });
}

/** @param {(event: RoomEvent) => void} receive */
export function listen(receive) {
  join(receive);
  addEventListener("pageshow", (event) => event.persisted && join(receive));
  setTimeout(probe, PROBE_INTERVAL_MS);
}

/** Stands in for what has not loaded, once it is clear that it will not. */
export const notLoaded = () =>
  isCutOff() ? emptyState("alert", "Arc did not answer", "This had not been loaded before.") : undefined;

subscribe(() => {
  const words = STATUS[state.connection];
  if (byId("connection").textContent !== words) byId("connection").textContent = words;
  document.body.dataset.connection = state.connection;
  byId("gone").hidden = state.connection !== "gone";
  byId("stalled").hidden = state.connection !== "stalled";
});
