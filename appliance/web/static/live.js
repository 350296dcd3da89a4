// Keeps a page current from fresh copies of itself, and sends its forms without losing what was typed.
// data-live: polled for. data-part: replaced whenever a copy comes. data-stay: a form or link that does not leave.
const [EVERY_MS, SOON_MS] = [600, 150];
const STILL_HERE_MS = 60000;
const PARTS = "[data-live], [data-part]";
const plain = (part) => part.outerHTML.replace(/name="csrf_token" value="[^"]*"/g, "");
const shown = new Map([...document.querySelectorAll(PARTS)].map((part) => [part.id, plain(part)]));
const [offline, problem] = ["offline", "problem"].map((id) => document.getElementById(id));
let asked = 0;
let soon = false;
let lastActive = Date.now();

function complain(message) {
  problem.textContent = message ?? "";
  problem.hidden = !message;
}

async function refresh(why) {
  const mine = ++asked;
  const response = await fetch(location.href, { headers: { "X-Inkstand": why }, signal: AbortSignal.timeout(10000) });
  if (response.status === 401 && why === "poll") return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  soon = response.headers.get("X-Inkstand") === "soon";
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== asked) return;
  for (const part of document.querySelectorAll(PARTS)) {
    const update = fresh.getElementById(part.id);
    // An unchanged part is left alone, so that it keeps the keyboard's focus.
    if (!update || plain(update) === shown.get(part.id)) continue;
    if (update.querySelector(".viewer")) return location.reload();
    const focused = [...part.querySelectorAll("a, button, input, select")].indexOf(document.activeElement);
    shown.set(part.id, plain(update));
    part.replaceWith(update);
    update.querySelectorAll("a, button, input, select")[focused]?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

async function poll() {
  if (document.querySelector("[data-live]") && !document.hidden && !document.querySelector("[aria-busy]")) {
    offline.hidden = await refresh("poll").then(() => true, () => false);
  }
  setTimeout(poll, soon && offline.hidden ? SOON_MS : EVERY_MS);
}

export async function send(form, body, action = form.getAttribute("action") ?? location.href) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  complain(null);
  try {
    const response = await fetch(action, { method: "POST", body, headers: { "X-Inkstand": "form" } });
    if (!response.ok) return complain((await response.json()).error);
    if (!("stay" in form.dataset)) return location.assign(response.headers.get("Location"));
    await refresh("form");
  } catch {
    complain("The appliance did not answer. Look whether this was done before you try again.");
  } finally {
    form.ariaBusy = null;
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || "plain" in form.dataset || submitter?.hasAttribute("data-plain")) return;
  event.preventDefault();
  send(form, new FormData(form, submitter), submitter?.getAttribute("formaction") ?? undefined);
});

document.addEventListener("change", ({ target }) => {
  if (target.type === "file" || target.closest("[data-on-change]")) target.form.requestSubmit();
  if (target.type === "file") target.value = "";
});

document.addEventListener("click", async (event) => {
  if (event.target === problem) complain(null);
  const link = event.target.closest("a[data-stay]");
  if (!link) return;
  event.preventDefault();
  const address = new URL(link.href);
  const run = new URLSearchParams(location.search).get("run");
  if (run) address.searchParams.set("run", run);
  history.replaceState(null, "", address);
  await refresh("link").catch(() => location.reload());
  document.querySelector(".viewer").scrollIntoView({ block: "nearest", behavior: "smooth" });
});

// Writing a long note, or studying a page, is not idling.
for (const activity of ["keydown", "pointerdown", "wheel"]) {
  document.addEventListener(activity, () => {
    if (Date.now() - lastActive < STILL_HERE_MS) return;
    lastActive = Date.now();
    fetch("/account", { method: "HEAD", headers: { "X-Inkstand": "active" } }).catch(() => {});
  }, { passive: true });
}

setTimeout(poll, EVERY_MS / 2);
