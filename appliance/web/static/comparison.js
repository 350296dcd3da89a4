// The two sides of a comparison, at one scale, and moving together unless they are unlinked.
import { Viewer, onZoomButtons } from "./viewer.js";

const viewers = [...document.querySelectorAll(".viewer")].map((element) => new Viewer(element));
const shown = () => viewers.filter((viewer) => !viewer.element.closest("[hidden]"));

function fit() {
  const frame = shown()[0].element;
  const scale = Math.min(...shown().map((viewer) => viewer.zoomToFit(viewer.area, frame) * viewer.facts.pxPerUnit));
  for (const viewer of viewers) viewer.fit(viewer.area, scale / viewer.facts.pxPerUnit);
}

for (const viewer of viewers) {
  viewer.onMove = (...change) => {
    if (!document.getElementById("linked").checked) return;
    for (const other of viewers) if (other !== viewer) other.move(...change);
  };
}

for (const side of document.querySelectorAll(".sides section")) {
  side.querySelector("select").addEventListener("change", ({ target }) => {
    side.querySelectorAll("figure").forEach((figure, index) => (figure.hidden = index !== target.selectedIndex));
  });
}

onZoomButtons((factor) => viewers.forEach((viewer) => viewer.move(factor)), fit);
fit();
