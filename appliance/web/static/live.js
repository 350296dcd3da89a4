// Keeps each element marked data-live current, from a fresh copy of the same page.
const EVERY_MS = 700;
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));

async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  if (!parts.length) return;
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
    if (!response.ok) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of parts) {
      const update = fresh.getElementById(part.id);
      // An unchanged part is left alone, so that it keeps the keyboard's focus.
      if (update.outerHTML !== shown.get(part.id)) {
        shown.set(part.id, update.outerHTML);
        part.replaceWith(update);
      }
    }
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS / 2);
