// Live updates, the time slider and two keys. Every page also works without them.
import { morph } from "./morph.js";

const refreshMillis = 2000;
const giveUpMillis = 15000;
const root = document.documentElement;

let wanted = null; // the address to show next
let loading = false;

// One request at a time: a drag skips to its latest position, and a slow queue is not piled upon.
async function show(url) {
  wanted = url;
  if (loading) return;
  loading = true;
  while (wanted) {
    const asked = wanted;
    wanted = null;
    root.classList.toggle("offline", !(await load(asked).catch(() => false)));
  }
  loading = false;
  root.classList.remove("rewinding");
}

async function load(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(giveUpMillis) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  // A login page or a passing fault must not replace the page, or its updates would end.
  if (response.status >= 500 || !fresh.body.dataset.live) return false;
  if (wanted) fresh.getElementById("slider")?.replaceWith(document.getElementById("slider").cloneNode());
  morph(document.body, fresh.body);
  document.title = fresh.title;
  if (url.href !== location.href) history.replaceState(null, "", url);
  return true;
}

function rewind(moment) {
  const url = new URL(document.querySelector("#rewind").dataset.here, location.href);
  if (moment) url.searchParams.set("at", moment);
  root.classList.add("rewinding");
  show(url);
}

function follow(slider) {
  const atEnd = slider.valueAsNumber >= Number(slider.max);
  rewind(atEnd ? null : new Date(Math.round(slider.valueAsNumber)).toISOString());
}

function refresh() {
  const busy = loading || document.querySelector("[data-held]");
  if (document.body.dataset.live === "true" && !document.hidden && !busy) show(new URL(location.href));
}

setInterval(refresh, refreshMillis);
document.addEventListener("visibilitychange", refresh);

document.addEventListener("input", ({ target }) => {
  if (target.id === "slider") follow(target);
});

// The slider is left alone while it is dragged.
document.addEventListener("pointerdown", ({ target }) => {
  if (target.id === "slider") target.dataset.held = "true";
});
for (const type of ["pointerup", "pointercancel"]) {
  document.addEventListener(type, () => document.querySelector("[data-held]")?.removeAttribute("data-held"));
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.at && document.querySelector("#rewind")) rewind(target.dataset.at);
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=range])") || event.ctrlKey || event.metaKey || event.altKey) return;
  const field = {
    "/": document.getElementById("search") ?? document.getElementById("jump"),
    t: document.getElementById("slider"),
  }[event.key];
  if (field) {
    event.preventDefault();
    field.focus();
  }
});
