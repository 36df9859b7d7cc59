// The policy editor keeps what is typed in this tab, until it is saved or discarded.

const SENT = "policy-sent";
const form = document.getElementById("policy");

// Only the page that confirms a save ends the copy. A refusal or an ended session leaves it.
if (document.querySelector("[data-policy-saved]")) sessionStorage.removeItem(sessionStorage.getItem(SENT));
sessionStorage.removeItem(SENT);

if (form) {
  const key = `policy:${form.dataset.draftKey}`;
  const fields = [...form.elements].filter(({ name }) => name && name !== "csrfmiddlewaretoken");
  const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const keep = () => {
    const typed = Object.fromEntries(fields.map((field) => [nameOf(field), field[property(field)]]));
    sessionStorage.setItem(key, JSON.stringify(typed));
  };

  const kept = JSON.parse(sessionStorage.getItem(key));
  if ("refused" in form.dataset) keep();
  else if (kept) {
    // The version that the text started from comes back too, so a newer one is still noticed.
    for (const field of fields) if (nameOf(field) in kept) field[property(field)] = kept[nameOf(field)];
    document.getElementById("restored").hidden = false;
  }

  form.addEventListener("input", keep);
  form.addEventListener("submit", () => sessionStorage.setItem(SENT, key));
  for (const link of document.querySelectorAll("[data-discard]")) {
    link.addEventListener("click", () => sessionStorage.removeItem(key));
  }
}
