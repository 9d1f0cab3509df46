// Moves the edge between the two images of each comparison. Without it the edge stays in the middle.

for (const figure of document.querySelectorAll("figure")) {
  const slider = figure.querySelector("input");
  slider?.addEventListener("input", () => figure.style.setProperty("--edge", `${slider.value}%`));
}
