// Paging, search and copying. Without scripts, the report shows everything at once.
"use strict";

const search = document.getElementById("search");
const lists = [...document.querySelectorAll("[data-page]")];
const shownOf = new Map(lists.map((list) => [list, Number(list.dataset.page)]));
const kindFilter = document.getElementById("of-kind");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Words are cut at the signs that join labels on the screen, as in "Laureate:Person" or "-[KNOWS]->".
const termsOf = (text) => text.toLowerCase().match(/[^\s:|&,;()[\]{}<>-]+/g) ?? [];

// An item's labels and keys, and all of its text but that which every item has.
const searchable = new WeakMap();
function textOf(item) {
  if (!searchable.has(item)) {
    const skipped = ".unsearched, button, h3, thead, pre, .hint";
    const walker = document.createTreeWalker(item, NodeFilter.SHOW_ALL, (node) =>
      node.matches?.(skipped) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    const shown = [];
    while (walker.nextNode()) shown.push(walker.currentNode.nodeValue ?? "");
    const labels = item.dataset.words ?? shown.join(" ");
    searchable.set(item, { labels: new Set(termsOf(labels)), text: `${labels} ${shown.join(" ")}`.toLowerCase() });
  }
  return searchable.get(item);
}

// Unless it is part of a phrase, a term of one or two letters must be a whole label: "C" is not to find "Cl".
// A plural finds its singular.
function matches(item, terms) {
  const { labels, text } = textOf(item);
  const forms = (term) => [term, term.replace(/s$/, ""), term.replace(/es$/, ""), term.replace(/ies$/, "y")];
  const isFound = (term) => labels.has(term) || forms(term).some((form) => form.length > 2 && text.includes(form));
  const isPhrase = terms.some((term) => term.length > 2);
  return terms.every((term) => isFound(term) || (isPhrase && termsOf(text).includes(term)));
}

// In a collection's report, this gives a test that also finds a card by the names of its holders.
let searchByName = () => (card, isFound) => isFound;

// Show the first of a list's items that match the search, and return how many match.
function refresh(list) {
  const terms = "searched" in list.dataset ? termsOf(search.value) : [];
  const kind = list.id === "cards" && !kindFilter.hidden && kindFilter.dataset.chosen;
  const shown = shownOf.get(list);
  const isWanted = list.id === "cards" ? searchByName(search.value) : (item, isFound) => isFound;
  let count = 0;
  for (const item of list.children) {
    item.hidden = (terms.length > 0 && !isWanted(item, matches(item, terms))) || (kind && !item.dataset.kinds.split(" ").includes(kind));
    item.classList.toggle("is-later", !item.hidden && ++count > shown);
  }
  const more = document.querySelector(`[data-more="${list.id}"]`);
  more.hidden = count <= shown;
  more.textContent = `Show more (${(count - shown).toLocaleString("en")} left)`;
  return count;
}

function runSearch() {
  const terms = termsOf(search.value);
  const found = [];
  for (const list of lists.filter((each) => "searched" in each.dataset)) {
    const count = refresh(list);
    const link = Object.assign(document.createElement("a"), { href: `#${list.id}` });
    link.textContent = counted(count, list.dataset.searched);
    if (count) found.push(found.length ? ", " : "Found ", link);
  }
  document.getElementById("found").replaceChildren(...(!terms.length ? [] : found.length ? found : ["Nothing found"]));
  for (const box of document.querySelectorAll(".diagram a")) {
    box.classList.toggle("is-dim", terms.length > 0 && !terms.some((term) => matches(box, [term])));
  }
}

// The keyboard's focus moves to the first item that appears, since the button may now go.
function showMore(list) {
  const first = list.querySelector(":scope > .is-later");
  shownOf.set(list, 3 * shownOf.get(list));
  refresh(list);
  const target = first.querySelector(":scope > summary") ?? Object.assign(first, { tabIndex: -1 });
  target.focus();
}

function showShapesOf({ kind, name }) {
  kindFilter.hidden = kind === undefined;
  kindFilter.dataset.chosen = kind;
  kindFilter.textContent = `Shapes with ${name} only. Show all`;
  search.value = "";
  runSearch();
  document.getElementById("shapes").scrollIntoView();
  document.querySelector("#cards > :not([hidden]) > summary").focus({ preventScroll: true });
}

// Bring up the card, kind or rule that a link leads to, whatever hides it.
function reveal(hash) {
  const item = document.getElementById(hash.slice(1))?.closest(".card, .kind, .rule");
  if (!item) return;
  const list = item.parentElement;
  if (item.hidden) {
    search.value = "";
    kindFilter.hidden = true;
  }
  if (item.hidden || item.classList.contains("is-later")) {
    shownOf.set(list, Math.max(shownOf.get(list), [...list.children].indexOf(item) + 1));
    runSearch();
  }
  item.open = true;
  requestAnimationFrame(() => {
    item.scrollIntoView();
    item.firstElementChild.focus({ preventScroll: true });
  });
}

async function copy(button) {
  const query = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(query.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages that are served without TLS.
    getSelection().selectAllChildren(query);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-more]")) showMore(document.getElementById(target.dataset.more));
  if (target.matches("[data-kind], #of-kind")) showShapesOf(target.dataset);
  const link = target.closest("a");
  if (link) reveal(link.getAttribute("href"));
  // An open card takes a row of its own, which may move it out of sight.
  const summary = target.closest(".card > summary");
  if (summary) requestAnimationFrame(() => summary.scrollIntoView({ block: "nearest" }));
});
search.addEventListener("input", runSearch);
addEventListener("hashchange", () => reveal(location.hash));

// On paper nothing can be opened, so all is open while the page is printed.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(":is(.card, .kind, .rule):not([open])");
  closed.forEach((item) => (item.open = true));
  addEventListener("afterprint", () => closed.forEach((item) => (item.open = false)), { once: true });
});

search.hidden = false;
lists.forEach(refresh);
document.body.classList.add("is-paged");
const cutWatch = new ResizeObserver((entries) => {
  // Not within the callback, since the note changes the size that is watched.
  requestAnimationFrame(() => {
    for (const { target } of entries) target.classList.toggle("is-cut", target.scrollWidth > target.clientWidth + 12);
  });
});
document.querySelectorAll(".picture").forEach((picture) => cutWatch.observe(picture));
reveal(location.hash);
