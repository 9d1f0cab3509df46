import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

/** @param {import("react").ReactNode} app */
export function mount(app) {
  createRoot(/** @type {HTMLElement} */ (document.getElementById("root"))).render(
    <StrictMode>{app}</StrictMode>,
  );
}
