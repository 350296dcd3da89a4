// Draws a tablet page again, stroke by stroke, at the pace it was written.
const UNTIMED_STEP_S = 0.01;
const UNTIMED_LIFT_S = 0.15;
const LONGEST_PAUSE_S = 1;

function timeline(strokes) {
  let [clock, last] = [0, null];
  return strokes.flatMap((stroke) => stroke.map(([x, y, seconds], index) => {
    const step = seconds !== null && last !== null && seconds >= last ? seconds - last : null;
    clock += Math.min(step ?? (index ? UNTIMED_STEP_S : UNTIMED_LIFT_S), LONGEST_PAUSE_S);
    last = seconds;
    return { clock, command: `${index ? "" : `M${x},${y}`}L${x},${y}` };
  }));
}

export function replayOn(viewer) {
  const controls = document.getElementById("replay");
  if (!controls) return;
  const [button, slider, speed] = controls.children;
  let [points, playing] = [null, false];

  async function show() {
    points ??= timeline(await (await fetch(controls.dataset.strokes)).json());
    const until = slider.value * points.at(-1).clock;
    const written = points.filter(({ clock }) => clock <= until).map(({ command }) => command);
    viewer.element.querySelector(".replay").setAttribute("d", slider.value < 1 ? written.join("") : "");
    viewer.element.classList.toggle("replaying", slider.value < 1);
  }

  function play(on) {
    [playing, button.textContent] = [on, on ? "Pause" : "Replay"];
  }

  button.addEventListener("click", async () => {
    play(!playing);
    if (playing && slider.value >= 1) slider.value = 0;
    for (let before = performance.now(); playing; ) {
      await show();
      if (slider.value >= 1) return play(false);
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      if (playing) slider.valueAsNumber += (now - before) / 1000 * speed.value / points.at(-1).clock;
      before = now;
    }
  });
  slider.addEventListener("input", show);
}
