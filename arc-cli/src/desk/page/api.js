// Requests to the desk's server. Their addresses are relative, which is how they carry the token.

const DEADLINE_MS = 60_000;

/** @type {(room: string, route: string, query?: Record<string, string>) => string} */
const address = (room, route, query) =>
  `api/rooms/${encodeURIComponent(room)}/${route}?${new URLSearchParams(query)}`;

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(DEADLINE_MS) }).catch(() => {
    throw new Error("Arc did not answer.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ message: `Arc answered ${response.status}.` }));
  throw new Error(refusal.message);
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
 * @param {"stop-target" | "close-session" | "make-safe" | "post"} route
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
