// The keyboard, the theme, and the parts that load late. Every change is a plain form, and needs none of this.
"use strict";

const root = document.documentElement;
// Set before the first paint, so that a chosen theme does not flash the other.
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const focusedItem = () => document.activeElement.closest("[data-item]");

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = next;
  if (next === system) {
    delete root.dataset.theme;
    localStorage.removeItem("theme");
  } else localStorage.theme = next;
  dispatchEvent(new Event("themechange"));
}

function move(step) {
  const items = all("[data-item]");
  const place = items.indexOf(focusedItem());
  const item = items[place < 0 ? 0 : place + step];
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

// A key belongs to the focused item, or else to the page. It never reaches another item.
function controlFor(key) {
  const controls = all("[data-key]").filter((control) => control.dataset.key === key);
  const inside = (item) => controls.find((control) => control.closest("[data-item]") === item);
  return inside(focusedItem()) ?? (focusedItem() ? controls.find((c) => !c.closest("main")) : inside(null));
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (key === "Enter" && !target.matches("[data-item]")) return;
  const search = key === "/" && document.querySelector(".search input[type=search]");
  if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (search) {
    search.focus();
    search.select();
  } else if (controlFor(key) && !event.repeat) controlFor(key).click();
  else return;
  event.preventDefault();
});

addEventListener("click", ({ target }) => {
  if (target.closest("#theme")) switchTheme();
  else if (target.closest("#help")) document.querySelector("dialog").showModal();
  else if (target.matches("dialog")) target.close();
  else if (target.closest("#dismiss")) target.closest(".notice").remove();
  else if (target.closest("#back")) history.back();
  else if (target.closest("[data-opens] .prose") && getSelection().isCollapsed) {
    target.closest("[data-opens]").querySelector("[data-key=Enter]").click();
  }
});

addEventListener("change", ({ target }) => {
  if (target.matches(".scope select")) location.assign(target.value);
});

// A change reloads the page. Come back to the same spot, so that a queue can be worked through.
addEventListener("submit", ({ target }) => {
  const item = all("[data-item]").indexOf(target.closest("[data-item]"));
  if (target.matches(".action")) sessionStorage.spot = JSON.stringify({ page: location.pathname, scrollY, item });
});

function returnToSpot() {
  const spot = JSON.parse(sessionStorage.spot ?? "{}");
  sessionStorage.removeItem("spot");
  if (spot.page !== location.pathname) return;
  const items = all("[data-item]");
  items[Math.min(spot.item, items.length - 1)]?.focus({ preventScroll: true });
  scrollTo(0, spot.scrollY);
}

// Unlike `fetch`, this parses HTML without `innerHTML`, which the content security policy forbids.
function loadPart(holder) {
  const request = new XMLHttpRequest();
  request.open("GET", holder.dataset.part);
  request.responseType = "document";
  request.onloadend = () => {
    const page = request.response;
    const content = request.status === 200 ? page.body.childNodes : page?.querySelectorAll("[role=alert]");
    holder.replaceChildren(...(content ?? ["This could not be loaded. Is `memory-mcp ui` still running?"]));
    holder.removeAttribute("data-part");
  };
  request.send();
}

addEventListener("DOMContentLoaded", () => {
  const address = new URL(location);
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
  returnToSpot();
  all("[data-part]").forEach(loadPart);
});
