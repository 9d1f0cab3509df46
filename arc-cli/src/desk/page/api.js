// Requests to the desk's server. Their addresses are relative, which is how they carry the token.

const DEADLINE_MS = 60_000;

/** Arc has answered, and the answer is no. */
export class Refusal extends Error {
  /** @param {{message: string, code?: string}} answer */
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }

  toJSON() {
    return this.message;
  }
}

/**
 * A refusal is worth showing in place of the data. Silence still throws, so that the old data stays.
 * @template Data
 * @param {Promise<Data>} answer
 */
export const orRefusal = (answer) =>
  answer.catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });

/** @type {(room: string, route: string, query?: Record<string, string>) => string} */
const address = (room, route, query) =>
  `api/rooms/${encodeURIComponent(room)}/${route}?${new URLSearchParams(query)}`;

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(DEADLINE_MS) }).catch(
    (cause) => {
      throw new Error("Arc did not answer.", { cause });
    },
  );
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ message: `Arc answered ${response.status}.` }));
  throw new Refusal(refusal);
}

/** @returns {Promise<Room[]>} */
export const getRooms = async () => (await request("api/rooms")).json();

/**
 * @template {keyof Answers} Route
 * @param {string} room
 * @param {Route} route
 * @param {Record<string, string>} [query]
 * @returns {Promise<Answers[Route]>}
 */
export const get = async (room, route, query) => (await request(address(room, route, query))).json();

/**
 * @param {string} room
 * @param {"stop-target" | "restart-target" | "run-flow" | "close-session" | "make-safe" | "post"} route
 * @param {Record<string, string>} [body]
 */
export async function post(room, route, body = {}) {
  await request(address(room, route), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    // Under `no-referrer` some browsers send `Origin: null`, which the server refuses.
    referrerPolicy: "strict-origin",
  });
}

/** @type {(room: string, artifactId: string) => string} */
export const imageAddress = (room, name) => address(room, "image", { name });

/** @type {(room: string, route: "image" | "report", query?: Record<string, string>) => Promise<Blob>} */
export const getFile = async (room, route, query) => (await request(address(room, route, query))).blob();
