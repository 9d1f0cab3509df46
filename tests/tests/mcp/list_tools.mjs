// Prints the tools of `arc mcp`, as the official TypeScript client gets them. Usage: node list_tools.mjs ARC
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const client = new Client({ name: "arc-tests", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env }));
console.log(JSON.stringify((await client.listTools()).tools));
await client.close();
