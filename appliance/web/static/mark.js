// Dragging on the page fills in the box of the character to find.
let start = null;

function onPage(event) {
  const sheet = document.getElementById("sheet");
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM().inverse());
  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  return { x: within(point.x, sheet.viewBox.baseVal.width), y: within(point.y, sheet.viewBox.baseVal.height) };
}

function select(end) {
  const box = {
    x: Math.min(start.x, end.x),
    y: Math.min(start.y, end.y),
    width: Math.abs(end.x - start.x),
    height: Math.abs(end.y - start.y),
  };
  for (const [name, value] of Object.entries(box)) document.getElementById("selection").setAttribute(name, value);
  document.forms.mark.box.value = box.width && box.height ? Object.values(box).join(",") : "";
}

document.addEventListener("pointerdown", (event) => {
  if (event.button === 0 && event.target.closest("#sheet") && document.forms.mark) {
    event.preventDefault();
    start = onPage(event);
  }
});
document.addEventListener("pointermove", (event) => start && select(onPage(event)));
document.addEventListener("pointercancel", () => (start = null));
document.addEventListener("pointerup", (event) => {
  if (!start) return;
  select(onPage(event));
  start = null;
  if (document.forms.mark.box.value) document.forms.mark.letter.focus();
});
