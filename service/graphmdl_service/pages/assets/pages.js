"use strict";
const BUSY_MS = 1000, IDLE_MS = 3000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

/** Ask the API. A failure throws, with the server's own message. */
async function call(method, address, { body, headers } = {}) {
  headers = { "X-GraphMDL-Key": localStorage.getItem("key") ?? "", ...headers };
  const response = await fetch(address, { method, body, headers }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail.replace(/^(the|there|this|that|an?) /, (w) => w[0].toUpperCase() + w.slice(1))), {
    status: response.status,
  });
}

// Signing in

async function signIn(authorization) {
  const response = await call("POST", "/session", { headers: { Authorization: authorization } });
  localStorage.setItem("key", (await response.json()).key);
  if (location.pathname === "/sign-in") location.replace("/");
  else if (byId("sign-in")) location.reload();
}

/** The ticket is in the address's fragment, which is sent to no server. */
function spendTicket() {
  const ticket = location.hash.match(/^#ticket=([\w.-]+)$/)?.[1];
  if (!ticket) return;
  history.replaceState(null, "", location.pathname);
  signIn(`Ticket ${ticket}`).catch((error) => byId("sign-in") && tell(byId("sign-in"), error.message));
}

// Forms. `data-send` is a method and an address; a field called `a.b` becomes {a: {b: ...}}.

/** The server's messages name fields, in backticks. Here each becomes the control that stands for it. */
function inWordsOf(form, message) {
  const controlOf = (name) => {
    const label = form.querySelector(`[name="${name}"], [name$=".${name}"]`)?.labels?.[0];
    const words = [...(label?.childNodes ?? [])].filter((node) => node.nodeType === Node.TEXT_NODE);
    return label && `“${words.map((node) => node.data).join("").split(":")[0].trim()}”`;
  };
  return message
    .replace(/(?<![\w'"])`([a-z_]+)(?:=true)?`/g, (field, name) => controlOf(name) ?? field)
    .replace(/^(?:options\.)?([a-z_]+)(?=: )/, (field, name) => controlOf(name) ?? field);
}

function tell(form, message) {
  message = inWordsOf(form, message);
  const outcome = form.querySelector(".outcome");
  if (outcome) outcome.textContent = message;
  else if (message) alert(message);
}

async function valueOf(field) {
  if (field.type === "number") return field.valueAsNumber;
  if (field.type !== "file") return field.value.trim();
  try {
    return JSON.parse(await field.files[0].text());
  } catch {
    throw new Error(`${field.name}: this file is not JSON.`);
  }
}

async function jsonOf(form) {
  const body = {};
  for (const field of all("[name]:enabled:not([name=graph])", form).filter((field) => field.value)) {
    const [outer, inner] = field.name.split(".");
    const value = await valueOf(field);
    body[outer] = inner ? { ...body[outer], [inner]: value } : value;
  }
  return { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

async function send(form) {
  const graph = form.elements.graph?.value.trim();
  const isTaken = all("[data-graph]").some((row) => row.dataset.graph === graph);
  const question = isTaken ? `There is a graph “${graph}” already. Replace it?` : form.dataset.confirm;
  if (question && !confirm(question)) return;
  const filled = (address) => address.replace("{graph}", () => encodeURIComponent(graph));
  const [method, address] = form.dataset.send.split(" ");
  await call(method, filled(address), await jsonOf(form));
  if (form.dataset.then) location.assign(filled(form.dataset.then));
  else await refresh();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target, button = form.querySelector("button"), words = button.textContent;
  tell(form, "");
  Object.assign(button, { disabled: true, textContent: button.dataset.working ?? words });
  try {
    await (form.id === "sign-in" ? signIn(`Bearer ${form.elements.token.value.trim()}`) : send(form));
  } catch (error) {
    if (form.id !== "sign-in" && [401, 403].includes(error.status)) location.assign("/sign-in");
    else tell(form, error.message);
  }
  Object.assign(button, { disabled: false, textContent: words });
});

byId("timing")?.addEventListener("change", ({ target: { form, value } }) => {
  for (const label of all("[data-timing]", form)) label.hidden = label.control.disabled = label.dataset.timing !== value;
  form.elements.timezone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const query = target.nextElementSibling;
  getSelection().selectAllChildren(query); // Without TLS, a browser has no clipboard to write to.
  await navigator.clipboard?.writeText(query.textContent);
});

function showNotes() {
  const notes = JSON.parse(sessionStorage.getItem("notes") ?? "[]"), panel = byId("notes");
  sessionStorage.removeItem("notes");
  if (!panel || !notes.length) return;
  panel.lastChild.append(...notes.map((note) => Object.assign(document.createElement("li"), { textContent: note })));
  panel.hidden = false;
}

// Live parts. The page is fetched again, and only what differs is replaced, so clicks and focus survive.

function localize(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
  for (const each of all("[data-time]", root)) each.textContent = format.format(new Date(each.dataset.time));
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.dataset?.version !== undefined) {
    if (old.dataset.version !== fresh.dataset.version) old.replaceWith(fresh);
    return;
  }
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  if (old.cloneNode().isEqualNode(fresh.cloneNode()) && olds.length === news.length) {
    olds.forEach((child, place) => patch(child, news[place]));
  } else {
    old.replaceWith(fresh);
  }
}

let timer, latest = 0;

async function refresh() {
  const turn = ++latest, stale = byId("stale");
  clearTimeout(timer);
  try {
    const query = new URLSearchParams(location.search);
    if (byId("findings")) query.set("shown", byId("findings").dataset.version);
    const text = await (await call("GET", `${location.pathname}?${query}`)).text();
    if (turn !== latest) return;
    if (byId("outage")) return location.reload();
    const fresh = new DOMParser().parseFromString(text, "text/html");
    localize(fresh);
    for (const part of all("[data-live]")) patch(part, fresh.getElementById(part.id));
    stale.hidden = true;
  } catch (error) {
    // The sign-in page, or the one that says that the graph is gone, asks for nothing more.
    if (error.status === 401 || error.status === 404) return location.reload();
    Object.assign(stale, { textContent: `This page is out of date. ${error.message}`, hidden: !!byId("outage") });
  }
  if (turn === latest) planRefresh();
}

function planRefresh() {
  const delay = document.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS;
  timer = setTimeout(() => (document.hidden ? planRefresh() : refresh()), delay);
}

addEventListener("hashchange", spendTicket);
spendTicket();
showNotes();
localize(document);
if (document.querySelector("[data-live], #outage")) planRefresh();
