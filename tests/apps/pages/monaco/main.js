import * as monaco from "monaco-editor";
import { save } from "../api.js";

self.MonacoEnvironment = {
  getWorker: (_, label) =>
    new Worker(`${label === "json" ? "json" : "editor"}.worker.js`, { type: "module" }),
};

const [container, button, status] = ["editor", "save", "status"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const editor = monaco.editor.create(container, {
  value: JSON.stringify({ name: "checkout", replicas: 2, ports: [8080] }, null, 2),
  language: "json",
  automaticLayout: true,
});

async function submit() {
  try {
    await save("settings", JSON.parse(editor.getValue()));
    status.textContent = "Saved";
  } catch (error) {
    status.textContent = String(error);
  }
}

button.addEventListener("click", submit);
editor.addCommand(monaco.KeyMod.CtrlCmd | monaco.KeyCode.KeyS, submit);
