// Moving through the inbox by keyboard, and a selection that outlasts live updates.

const bulk = document.getElementById("bulk");
const picks = () => [...document.querySelectorAll(".pick input")];
const picked = new Map(); // Each ticket's version when it was ticked, whatever the list shows since.

function showSelection() {
  if (!bulk) return;
  for (const pick of picks()) pick.checked = picked.has(pick.value);
  const count = picks().filter((pick) => pick.checked).length;
  bulk.hidden = count === 0;
  document.getElementById("picked").textContent = count;
  const all = document.getElementById("pick-all");
  all.checked = count === picks().length;
  all.indeterminate = !all.checked;
}

function step(by) {
  const links = [...document.querySelectorAll(".ticket-row .subject")];
  const at = links.indexOf(document.activeElement.closest(".ticket-row")?.querySelector(".subject"));
  links[Math.max(0, Math.min(links.length - 1, at + by))]?.focus();
}

document.addEventListener("change", ({ target }) => {
  const changed = target.id === "pick-all" ? picks() : picks().filter((pick) => pick === target);
  for (const pick of changed) {
    if (!target.checked) picked.delete(pick.value);
    else if (!picked.has(pick.value)) picked.set(pick.value, pick.dataset.version);
  }
  showSelection();
});

document.addEventListener("htmx:afterSwap", showSelection);

document.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (detail.verb !== "post" || !target.closest("[data-on-picked]")) return;
  const ticked = picks().filter((pick) => pick.checked);
  detail.parameters.seen = ticked.map(({ value }) => `${value}:${picked.get(value)}`);
  if (detail.parameters.until) detail.parameters.until = new Date(detail.parameters.until).toISOString();
});

if (bulk) {
  const skipped = document.getElementById("skipped");
  skipped.addEventListener("htmx:afterSwap", () => {
    document.querySelector("dialog[open]")?.close();
    skipped.showModal();
  });
  skipped.addEventListener("close", () => skipped.open || location.reload());
  // Swedish dates are written as the field wants them.
  const tomorrow = new Date(Date.now() + 86400e3).toLocaleDateString("sv");
  document.getElementById("bulk-until").value = `${tomorrow}T09:00`;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const searching = event.target.matches("[type=search]");
  if (searching ? event.key !== "ArrowDown" : event.target.matches("select")) return;
  if (event.key === "j" || event.key === "ArrowDown") step(1);
  else if (event.key === "k" || event.key === "ArrowUp") step(-1);
  else if (event.key === "x") event.target.closest(".ticket-row")?.querySelector("input")?.click();
  else return;
  event.preventDefault();
});

if (location.hash === "#search") document.querySelector("[type=search]").focus();
