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
  if (event.target.closest("a")?.getAttribute("href") === location.hash) reveal(location.hash);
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
