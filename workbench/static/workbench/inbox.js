// Moving through the inbox by keyboard, and a selection that outlasts live updates.

const bulk = document.getElementById("bulk");
const picks = () => [...document.querySelectorAll(".pick input")];
const picked = new Set();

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
  for (const pick of changed) picked[target.checked ? "add" : "delete"](pick.value);
  showSelection();
});

document.addEventListener("htmx:afterSwap", showSelection);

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
