"use strict";

// A large page keeps its hidden parts in <noscript>, which a browser that runs scripts reads as mere text, and so quickly.
function unpack(part) {
  for (const packed of part?.querySelectorAll(":scope > noscript") ?? []) packed.outerHTML = packed.textContent;
}

addEventListener("toggle", (event) => unpack(event.target), true);

// A link opens the closed section that it leads to, and those around it, and takes the keyboard there.
function reveal(hash) {
  const id = hash.slice(1);
  if (!document.getElementById(id)) unpack(document.getElementById(id.split("-")[0])); // s3 holds s3-1
  const target = document.getElementById(id);
  if (!target) return;
  unpack(target);
  for (const shown of document.querySelectorAll(".linked")) shown.classList.remove("linked");
  for (let part = target; part; part = part.parentElement) {
    part.classList.add("linked");
    if (part.matches("details")) part.open = true;
  }
  target.scrollIntoView();
  const start = target.matches("details") ? target.querySelector("summary") : target;
  if (start.tabIndex < 0) start.tabIndex = -1;
  start.focus({ preventScroll: true });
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
  for (const packed of document.querySelectorAll("noscript")) unpack(packed.parentElement);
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
const textOf = (part) => (part.querySelector("noscript") ? part.textContent.replace(/<[^<>]*>/g, "") : part.textContent);
let findable;

function matches(query) {
  findable ??= [...document.querySelectorAll("[data-find]")].map((part) => ({
    part,
    name: folded(part.dataset.find),
    // A part that holds others is found by its name alone, or it would repeat every match within it.
    text: part.querySelector("[data-find]") ? "" : folded(textOf(part)),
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
