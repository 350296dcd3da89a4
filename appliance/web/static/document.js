// The document view's tools. Each turns a drag or a click into one correction.
import { send } from "./live.js";
import { replayOn } from "./replay.js";
import { Viewer, onZoomButtons } from "./viewer.js";

const SMALLEST_DRAG_PX = 4;
const GRIP_PX = 14;

function start(viewer) {
  const [drawn, hint] = [viewer.element.querySelector(".drawn"), document.getElementById("hint")];
  const { typed, mark, measured, region } = document.forms;
  const at = ({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`;
  const isDrag = (a, b) => Math.hypot(b.x - a.x, b.y - a.y) * viewer.zoom > SMALLEST_DRAG_PX;

  function clear() {
    drawn.removeAttribute("d");
    for (const form of [mark, measured, region]) if (form) form.hidden = true;
    hint.value = document.querySelector("[name=tool]:checked").dataset.hint;
  }

  function correct(type, fields) {
    clear();
    send(typed, new URLSearchParams({ csrf_token: typed.csrf_token.value, type, ...fields }));
  }

  const boxing = (done) => (from) => ({
    move: (to) => drawn.setAttribute("d", `M${at(from)}H${to.x}V${to.y}H${from.x}Z`),
    end(to) {
      const box = [Math.min(from.x, to.x), Math.min(from.y, to.y), Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
      isDrag(from, to) ? done(box.map(Math.round).join(",")) : clear();
    },
  });

  function ruler(from) {
    const length = (to) => Math.hypot(to.x - from.x, to.y - from.y);
    return {
      move(to) {
        const degrees = (Math.atan2(from.y - to.y, to.x - from.x) * 180 / Math.PI + viewer.turn + 540) % 360 - 180;
        const mm = viewer.facts.pxPerMm ? `${(length(to) / viewer.facts.pxPerMm).toFixed(2)} mm, ` : "";
        drawn.setAttribute("d", `M${at(from)}L${at(to)}`);
        hint.value = `${mm}${length(to).toFixed(1)} px, at ${degrees.toFixed(1)}°`;
      },
      end(to) {
        if (measured && isDrag(from, to)) [measured.px.value, measured.hidden] = [length(to), false];
      },
    };
  }

  function zone(from) {
    const away = (line) => Math.min(...[...line.points].slice(1).map((end, n) => fromSegment(from, line.points[n], end)));
    const line = [...viewer.element.querySelectorAll(".edges polyline")].sort((a, b) => away(a) - away(b))[0];
    if (!line || away(line) * viewer.zoom > GRIP_PX) return null;
    const shifted = (to) => [...line.points].map(({ x, y }) => at({ x: x + to.x - from.x, y: y + to.y - from.y }));
    return {
      move: (to) => drawn.setAttribute("d", `M${shifted(to).join("L")}`),
      end: (to) => (isDrag(from, to) ? correct("zone", { ...line.dataset, to: at(to) }) : clear()),
    };
  }

  const tools = {
    ruler,
    zone,
    include: boxing((box) => correct("include", { box })),
    exclude: boxing((box) => correct("exclude", { box })),
    mark: boxing((box) => {
      [mark.box.value, mark.letter.value, mark.hidden] = [box, "", false];
      mark.letter.focus();
    }),
    region: boxing((box) => {
      [region.box.value, region.hidden] = [box, false];
      region.exhibit.focus();
    }),
    split: () => ({ end: (to) => correct("split", { at: at(to) }) }),
    join: () => ({ end: (to) => correct("join", { at: at(to) }) }),
    reject(_, target) {
      const box = ["x", "y", "width", "height"].map((side) => target.getAttribute(side)).join(",");
      return target.closest(".letters, .matches") && { end: () => correct("reject", { box }) };
    },
  };

  viewer.onPress = (event) => {
    const tool = tools[document.querySelector("[name=tool]:checked").value];
    if (tool) clear();
    return tool?.(viewer.place(event), event.target);
  };
  for (const choice of document.querySelectorAll("[name=tool]")) choice.addEventListener("change", clear);
  for (const form of [mark, measured, region]) form?.addEventListener("submit", () => setTimeout(clear));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && clear());
  onZoomButtons((factor) => viewer.nudge(factor), () => viewer.fit());
  replayOn(viewer);

  // A letter chart links to a letter's box.
  const box = location.hash.slice(1).split(",").map(Number);
  if (box.length !== 4 || box.some(Number.isNaN)) return viewer.fit();
  viewer.fit(box, viewer.zoomToFit(box) / 5);
  drawn.setAttribute("d", `M${box[0]},${box[1]}h${box[2]}v${box[3]}h${-box[2]}Z`);
}

function fromSegment(point, a, b) {
  const [across, down] = [b.x - a.x, b.y - a.y];
  const share = Math.min(Math.max(((point.x - a.x) * across + (point.y - a.y) * down) / (across ** 2 + down ** 2 || 1), 0), 1);
  return Math.hypot(a.x + share * across - point.x, a.y + share * down - point.y);
}

const element = document.querySelector(".viewer");
if (element) start(new Viewer(element));
