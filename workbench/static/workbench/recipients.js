// Who a mail goes to: replying to all, and naming a side thread's recipients on its button.

document.addEventListener("click", ({ target }) => {
  const everyone = target.closest("#reply-all")?.dataset.copy.split(", ");
  if (!everyone) return;
  const cc = document.getElementById("cc");
  const typed = cc.value.split(/\s*,\s*/).filter(Boolean);
  const others = typed.filter((address) => !everyone.includes(address));
  // A second press takes them out again.
  cc.value = (everyone.every((address) => typed.includes(address)) ? others : [...others, ...everyone]).join(", ");
  cc.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("input", ({ target }) => {
  const fields = target.closest(".side-mail")?.elements;
  if (!fields) return;
  const named = [fields.side_to.value, fields.side_cc.value].filter(Boolean);
  document.getElementById("side-recipients").textContent = named.join(", ");
});
