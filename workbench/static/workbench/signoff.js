// What every page shares. Markup opts in with data attributes, since the CSP allows no inline script.

const TOAST_SECONDS = 6;
const words = document.body.dataset;

function toast(text, tone = "danger") {
  const toasts = document.getElementById("toasts");
  if ([...toasts.children].some((shown) => shown.textContent === text)) return;
  const item = Object.assign(document.createElement("div"), { className: `toast ${tone}`, textContent: text });
  toasts.append(item);
  expireToasts();
}

// A toast would lie behind an open dialog, which stays as it was typed and shows the problem itself.
function showInDialog(dialog, problem) {
  dialog.querySelector("[role=alert]")?.remove();
  problem.setAttribute("role", "alert");
  dialog.firstElementChild.lastElementChild.before(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function report(source, text) {
  const dialog = source.closest("dialog[open]");
  if (!dialog) return toast(text);
  showInDialog(dialog, Object.assign(document.createElement("p"), { className: "notice danger", textContent: text }));
}

function expireToasts() {
  for (const shown of document.querySelectorAll(".toast:not(.error, .expiring)")) {
    shown.classList.add("expiring");
    setTimeout(() => shown.remove(), 1000 * (shown.dataset.seconds ?? TOAST_SECONDS));
  }
}

function selectTab(tab) {
  for (const other of tab.parentElement.querySelectorAll("[role=tab]")) {
    other.setAttribute("aria-selected", other === tab);
    document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Coming back to the system's theme follows the system again.
  const age = root.dataset.theme === system ? 0 : 365 * 86400;
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=${age}; samesite=lax`;
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu === except;
}

function insertText(button) {
  const { dataset } = button;
  const field = document.getElementById(dataset.into);
  if (!field.closest("dialog")) button.closest("dialog")?.close();
  field.focus();
  document.execCommand("insertText", false, dataset.types);
}

const clicks = {
  "[data-types]": insertText,
  "[data-open]": (button) => document.getElementById(button.dataset.open).showModal(),
  "[data-close]": (button) => button.closest("dialog").close(),
  "[data-focus]": (button) => document.getElementById(button.dataset.focus).focus(),
  "[data-print]": () => print(),
  "[data-switch-theme]": switchTheme,
  "[role=tab]": selectTab,
};

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("summary")?.parentElement);
  for (const [selector, act] of Object.entries(clicks).reverse()) {
    const element = target.closest(selector);
    if (element) act(element);
  }
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-caret-at-end]")) target.setSelectionRange(target.value.length, target.value.length);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// A key presses the visible control that names it in data-key, or focuses it if it is a field.
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey) return;
  // A closed dialog's field keeps the focus until the next frame.
  const field = event.target.closest(":is(input:not([type=checkbox]), textarea, select):not(dialog:not([open]) *)");
  const dialog = document.querySelector("dialog[open]");
  if (event.key === "Escape") {
    closeMenus();
    if (!dialog) field?.blur();
    return;
  }
  const modified = event.ctrlKey || event.metaKey;
  if (field && !modified) return;
  // Holding Ctrl+Enter down must not sign off the tickets that follow.
  if (modified && event.repeat) return;
  const selector = `[data-key="${CSS.escape((modified ? "Ctrl+" : "") + event.key)}"]`;
  const scope = dialog ?? (modified ? field?.form : null) ?? document;
  const control = [...scope.querySelectorAll(selector)].find(
    (candidate) => candidate.closest(".menu") || candidate.checkVisibility(),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea, select")) control.focus();
  else control.click();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // The session ended: show the sign-in page whole, not inside a fragment.
  if (new URL(detail.xhr.responseURL).pathname !== words.signIn) return;
  detail.shouldSwap = false;
  location.reload();
});

document.addEventListener("htmx:responseError", ({ target, detail }) => {
  const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
  report(target, page.getElementById("error-detail")?.textContent ?? words.failed);
});

document.addEventListener("htmx:sendError", ({ target }) => report(target, words.offline));

document.addEventListener("htmx:load", expireToasts);

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time[datetime]")) target.title = new Date(target.dateTime).toLocaleString(document.documentElement.lang);
});

// A tab in the background asks for nothing.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.target.matches("[data-poll]")) event.preventDefault();
});

// On a phone the navigation scrolls sideways, and the current page may lie beyond its edge.
if (matchMedia("(width < 761px)").matches) {
  const current = document.querySelector(".nav [aria-current]");
  current?.parentElement.scrollTo({ left: current.offsetLeft - 100 });
}
