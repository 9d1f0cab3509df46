// Like a flow's run, it starts the server, uses a fresh headless shell, and stops the server.

const { CHROME, FOLDER, PORT } = process.env;
const origin = `http://127.0.0.1:${PORT}`;

export default {
  outputDir: `${FOLDER}/playwright/results`,
  snapshotDir: `${FOLDER}/playwright/snapshots`,
  timeout: 120_000,
  workers: 1,
  reporter: "line",
  webServer: { command: `node server.mjs ${PORT}`, cwd: FOLDER, url: `${origin}/antd/` },
  use: {
    baseURL: origin,
    launchOptions: {
      executablePath: CHROME,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
};
