// Moves the edge between the two images of each comparison. Without it the edge stays in the middle.

for (const figure of document.querySelectorAll("figure")) {
  const slider = /** @type {HTMLInputElement | null} */ (figure.querySelector("[type=range]"));
  slider?.addEventListener("input", () => figure.style.setProperty("--edge", `${slider.value}%`));
}
