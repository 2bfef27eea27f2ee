"use strict";

// A link opens the closed section that it leads to, and those around it, and takes the keyboard there.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  for (let part = target; part; part = part.parentElement) {
    if (part.matches("details")) part.open = true;
  }
  target.scrollIntoView();
  if (target.matches("details")) target.querySelector("summary").focus({ preventScroll: true });
}

addEventListener("DOMContentLoaded", () => reveal(location.hash));
addEventListener("hashchange", () => reveal(location.hash));
// Following the same link again changes no hash.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") === location.hash) setTimeout(reveal, 0, location.hash);
});

// The stylesheet prints closed sections too, but only in recent browsers.
let openedToPrint = [];
addEventListener("beforeprint", () => {
  for (const part of document.querySelectorAll("details:not([open])")) {
    part.open = true;
    openedToPrint.push(part);
  }
});
addEventListener("afterprint", () => {
  for (const part of openedToPrint) part.open = false;
  openedToPrint = [];
});

// A page with a search box marks what can be found: `data-find` holds the name under which a part is listed.
const search = document.getElementById("search");
const MOST_LISTED = 30;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let findable;

function matches(query) {
  findable ??= [...document.querySelectorAll("[data-find]")].map((part) => ({
    part,
    name: folded(part.dataset.find),
    // A part that holds others is found by its name alone, or it would repeat every match within it.
    text: part.querySelector("[data-find]") ? "" : folded(part.textContent),
  }));
  const words = query.split(/\s+/);
  const bestFirst = [
    ({ name }) => name === query || name.endsWith(`: ${query}`),
    ({ name }) => name.startsWith(query),
    ({ name }) => words.every((word) => name.includes(word)),
    ({ text }) => text.includes(query),
  ];
  return [...new Set(bestFirst.flatMap((test) => findable.filter(test)))].map(({ part }) => part);
}

function showMatches() {
  const query = folded(search.value).trim();
  const found = query ? matches(query) : [];
  const items = found.slice(0, MOST_LISTED).map((part) => {
    const item = document.createElement("li");
    item.append(Object.assign(document.createElement("a"), { href: `#${part.id}`, textContent: part.dataset.find }));
    return item;
  });
  document.getElementById("found").replaceChildren(...items);
  const count = found.length > MOST_LISTED ? `The first ${MOST_LISTED} of ${found.length}` : found.length || "Nothing";
  document.querySelector("#search-results [role=status]").textContent = query && `${count} found.`;
}

if (search) {
  search.hidden = false;
  search.addEventListener("input", showMatches);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    document.querySelector("#found a")?.click();
  });
}
