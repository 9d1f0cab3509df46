// Usage: node server.js PORT
//
// Serves the built pages, and is their back end: GET /api/NAME gives the JSON that was last PUT there.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".ttf": "font/ttf",
};

/** @type {Map<string, string>} */
const saved = new Map();

createServer(async (request, response) => {
  const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
  if (pathname.startsWith("/api/")) {
    if (request.method === "PUT") saved.set(pathname, await text(request));
    response.writeHead(200, { "content-type": "application/json" }).end(saved.get(pathname) ?? "null");
    return;
  }
  const file = join(import.meta.dirname, "dist", pathname, pathname.endsWith("/") ? "index.html" : "");
  try {
    const content = await readFile(file);
    response.writeHead(200, { "content-type": MEDIA_TYPES[extname(file)] ?? "text/plain" }).end(content);
  } catch {
    response.writeHead(404).end();
  }
}).listen(Number(process.argv[2]), "127.0.0.1");
