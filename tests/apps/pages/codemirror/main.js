import { javascript } from "@codemirror/lang-javascript";
import { basicSetup, EditorView } from "codemirror";
import { save } from "../api.js";

const [parent, button, status] = ["editor", "save", "status"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const editor = new EditorView({
  doc: "function price(order) {\n  const shipping = 5;\n  return order.total + shipping;\n}\n",
  extensions: [basicSetup, javascript()],
  parent,
});

button.addEventListener("click", async () => {
  await save("rule", editor.state.doc.toString());
  status.textContent = "Saved";
});
