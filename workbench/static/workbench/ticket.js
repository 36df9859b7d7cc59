// The ticket screen's conversation with the server: saving, live updates and dialogs.

const SAVE_AFTER_MS = 200;
const QUIET_MS = 1500;
const PULSE_MS = { busy: 1000, idle: 4000 };

const byId = (id) => document.getElementById(id);

// Of the ticket that is shown. See `arrive`.
let desk, dialog, backupKey;
let edits = 0; // Counts changes to the composer.
let savedEdits = 0;
let commands = 0;
let lastEditAt = 0;
let composing = false;
let leaving = false;
let ownVersion = ""; // The version that this page's assistant made, which is no news to its user.
let saveTimer;
let pulseTimer;
let view;
let typedEarly;

function composerValues() {
  const fields = byId("composer").querySelectorAll("[name]:not([type=file], [type=checkbox]:not(:checked))");
  return [...fields].map((field) => [field.name, field.value]);
}

function beacon(path, values) {
  const token = JSON.parse(document.body.getAttribute("hx-headers"))["X-CSRFToken"];
  navigator.sendBeacon(desk.dataset.url + path, new URLSearchParams([...values, ["csrfmiddlewaretoken", token]]));
}

// Saving. Until the server has the text, this tab keeps a copy that survives a reload.

function saveSoon(delay = SAVE_AFTER_MS) {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(() => edits > savedEdits && !leaving && htmx.trigger("#saver", "save"), delay);
}

document.addEventListener("input", ({ target }) => {
  if (!target.closest("#composer") || target.type === "file") return;
  // A refund of chosen lines is what they cost, until the person types another amount.
  if (byId(target.dataset.sets)) byId(target.dataset.sets).value = "";
  edits += 1;
  lastEditAt = Date.now();
  byId("saved").textContent = "";
  byId("refusal")?.remove(); // It was about what stood here before.
  byId("composer").dataset.edited = "";
  sessionStorage.setItem(backupKey, JSON.stringify(composerValues()));
  saveSoon();
});

document.addEventListener("change", ({ target }) => {
  // Another action has other fields, so the screen is drawn again.
  if (target.matches("[data-refresh]")) htmx.ajax("POST", byId("refresher").getAttribute("hx-post"), { source: desk });
});
document.addEventListener("compositionstart", () => (composing = true));
document.addEventListener("compositionend", () => (composing = false));

function depart() {
  if (edits > savedEdits) beacon("check/", composerValues());
  beacon("pulse/", [["leaving", "true"]]);
}

addEventListener("pagehide", depart);

// Requests

document.addEventListener("htmx:confirm", ({ target }) => {
  if (desk.contains(target) && !target.matches("#saver, #refresher")) commands += 1;
});

document.addEventListener("htmx:configRequest", ({ target, detail }) => {
  detail.headers["X-Time-Zone"] = Intl.DateTimeFormat().resolvedOptions().timeZone;
  detail.headers["X-Takes-Next"] = "yes";
  if (target.id === "refresher") detail.parameters.noted = ownVersion;
  if (target.id === "pulse") {
    detail.parameters.stamp = byId("screen").dataset.stamp;
    detail.parameters.writing = "edited" in byId("composer").dataset;
  }
});

// Once a command has sent us to another page, a second press of its key must do nothing.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr } = event.detail;
  const next = xhr.getResponseHeader("X-Next");
  leaving ||= next !== null || xhr.getResponseHeader("HX-Redirect") !== null;
  if (!next) return;
  event.preventDefault();
  // After "loadend", which notes that the text was saved.
  xhr.addEventListener("loadend", () => showNext(xhr.responseText, next));
});
document.addEventListener("htmx:beforeRequest", (event) => leaving && event.preventDefault());

const sent = new WeakMap();

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  const { xhr, requestConfig } = detail;
  const carriesText = requestConfig.formData.has("offered") && !requestConfig.path.includes("/undo/");
  if (!carriesText) return;
  const request = { edits, commands, background: requestConfig.elt.id === "refresher" };
  sent.set(xhr, request);
  xhr.addEventListener("loadend", () => {
    if (xhr.getResponseHeader("X-Text-Saved")) savedEdits = Math.max(savedEdits, request.edits);
    if (edits > savedEdits) return saveSoon(xhr.status === 200 ? SAVE_AFTER_MS : PULSE_MS.idle);
    sessionStorage.removeItem(backupKey);
    if (edits && requestConfig.elt.id === "saver") byId("saved").textContent = byId("saved").dataset.saved;
  });
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const request = sent.get(detail.xhr);
  if (!request || detail.target.id !== "screen") return;
  if (request.background && (request.edits !== edits || request.commands !== commands || occupied())) {
    detail.shouldSwap = false; // The next pulse asks again.
    return;
  }
  // A refusal comes as the whole screen, with its explanation in it.
  if (detail.xhr.status >= 400 && detail.xhr.getResponseHeader("X-Text-Saved")) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
  view = {
    tabs: [...desk.querySelectorAll("[role=tab][aria-selected=true]")].map((tab) => tab.id),
    draft: byId("screen").dataset.draft,
    top: scrollY,
    scroll: ["thread", "composer", "sources", "details"].map((id) => [id, byId(id).scrollTop]),
    entries: byId("thread").children.length,
    typedSince: request.edits === edits ? [] : ["body", "note"].map((id) => [id, byId(id).value]),
    focus: document.activeElement.id,
    caret: [document.activeElement.selectionStart, document.activeElement.selectionEnd],
  };
});

document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target === dialog) {
    enterDialog();
  } else if (target.id === "screen" && view) {
    restoreView();
    if (dialog.open && !sent.get(detail.xhr)?.background) settleDialog(detail.xhr.status < 400);
    else if (detail.xhr.status >= 400) (byId("refusal") ?? byId("changes"))?.scrollIntoView({ block: "nearest" });
  }
});

function restoreView() {
  for (const id of view.tabs) if (byId(id)) selectTab(byId(id));
  for (const [id, top] of view.scroll) byId(id).scrollTop = top;
  for (const [id, value] of view.typedSince) if (byId(id)) byId(id).value = value;
  if (byId("thread").children.length !== view.entries) showNewest();
  const focused = view.focus && byId(view.focus);
  if (focused && !dialog.open) {
    focused.focus({ preventScroll: true });
    if (Number.isInteger(view.caret[0])) focused.setSelectionRange?.(...view.caret);
  }
  followText();
  scrollTo(0, view.top);
  if (byId("screen").dataset.draft !== view.draft) htmx.trigger(document.body, "draft-changed");
  view = null;
}

function showNewest() {
  const thread = byId("thread");
  thread.scrollTop = (thread.lastElementChild?.offsetTop ?? 0) - 16;
}

// Dialogs. A refusal leaves the dialog open, with the reason still typed.

function settleDialog(succeeded) {
  if (succeeded) return dialog.close();
  const problem = byId("refusal") ?? byId("changes").cloneNode(true);
  problem.removeAttribute("id");
  problem.querySelector("button")?.remove();
  showInDialog(dialog, problem);
}

// The dialog opens at once, with an unseen field that takes the keys typed while it loads.
document.addEventListener("click", ({ target }) => {
  if (target.id === "early-submit") target.dataset.pressed = "";
  const opener = target.closest("[data-dialog]");
  if (!opener) return;
  const ready = byId(`dialog-${opener.dataset.dialog}`);
  if (ready) {
    dialog.replaceChildren(ready.content.cloneNode(true));
    htmx.process(dialog);
    return enterDialog();
  }
  const query = new URLSearchParams(location.search);
  if (opener.dataset.action) query.set("action_id", opener.dataset.action);
  dialog.replaceChildren(byId("dialog-loading").content.cloneNode(true));
  const loader = byId("load-dialog");
  loader.setAttribute("hx-get", `${desk.dataset.url}dialogs/${opener.dataset.dialog}/?${query}`);
  htmx.process(loader);
  dialog.showModal();
  loader.click();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.id !== "load-dialog") return;
  if (!dialog.open || !detail.requestConfig.elt.isConnected) detail.shouldSwap = false;
  else typedEarly = { text: byId("early-keys").value, submit: "pressed" in byId("early-submit").dataset };
});

function enterDialog() {
  if (!dialog.open) dialog.showModal();
  const field = dialog.querySelector("[autofocus]");
  field?.focus();
  if (typedEarly?.text && field?.matches("textarea, input:not([type=radio])")) {
    document.execCommand("insertText", false, field.matches("input") ? typedEarly.text.trim() : typedEarly.text);
    // Only where the reason is all there is to read or fill in.
    if (typedEarly.submit && field.name === "reason") setTimeout(() => field.form.requestSubmit());
  }
  typedEarly = null;
}

// A ticket that was moved out of reach. The text stays, to be copied.

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status !== 404 || detail.requestConfig.elt.id !== "pulse") return;
  detail.isError = false;
  leaving = true;
  byId("composer").prepend(byId("gone").content.cloneNode(true));
  for (const control of desk.querySelectorAll("#screen :is(button:not([role=tab]), select, input)")) control.disabled = true;
  for (const text of desk.querySelectorAll("textarea")) text.readOnly = true;
});

// Live updates wait while the person is in the middle of something.

function occupied() {
  const typing = composing || Date.now() - lastEditAt < QUIET_MS;
  return typing || leaving || desk.querySelector("dialog[open], details.menu[open]") !== null;
}

document.addEventListener("ticket-changed", ({ detail }) => {
  ownVersion = detail.own ?? ownVersion;
  if (!occupied()) htmx.trigger("#refresher", "refresh");
});

function pulse() {
  if (!leaving) htmx.trigger("#pulse", "pulse");
  pulseTimer = setTimeout(pulse, "busy" in byId("screen").dataset ? PULSE_MS.busy : PULSE_MS.idle);
}

// Arriving at a ticket: with the page, or in the answer to the command that finished the last one.

function arrive() {
  [desk, dialog] = [byId("desk"), byId("dialog")];
  backupKey = `typed:${desk.dataset.user}:${desk.dataset.url}`;
  edits = savedEdits = lastEditAt = 0;
  leaving = composing = false;
  ownVersion = "";
  showNewest();
}

function resume() {
  const backup = sessionStorage.getItem(backupKey);
  if (backup && byId("body")) {
    const values = new FormData();
    for (const [name, value] of JSON.parse(backup)) values.append(name, value);
    htmx.ajax("POST", byId("refresher").getAttribute("hx-post"), { source: desk, values });
  }
  pulse();
}

function showNext(html, url) {
  const page = new DOMParser().parseFromString(html, "text/html");
  depart();
  clearTimeout(saveTimer);
  clearTimeout(pulseTimer);
  htmx.trigger("#pulse", "htmx:abort");
  if (new URL(url, location).href !== location.href) history.pushState(null, "", url);
  document.title = page.title;
  for (const id of ["main", "toasts"]) {
    byId(id).replaceChildren(...page.getElementById(id).childNodes);
    htmx.process(byId(id));
  }
  document.querySelector("[name=next]").value = url;
  expireToasts();
  scrollTo(0, 0);
  arrive();
  byId("main").focus({ preventScroll: true });
  resume();
}

addEventListener("load", resume);
// A page brought back by the Back button would show a ticket as it no longer is.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("popstate", () => location.pathname !== desk.dataset.url && location.reload());

arrive();
