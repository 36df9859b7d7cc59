// The reply's underlines. They are drawn on a copy of the text that lies under the textarea.

// Keep the marks before and after what was just edited; the server's next answer redraws the rest.
function followText() {
  const underlay = document.getElementById("underlay");
  if (!underlay) return;
  const text = document.getElementById("body").value;
  if (underlay.textContent === text) return;
  const middle = [...underlay.childNodes];
  const before = [];
  const after = [];
  let rest = text;
  while (middle.length && rest.startsWith(middle[0].textContent)) {
    rest = rest.slice(middle[0].textContent.length);
    before.push(middle.shift());
  }
  while (middle.length && rest.endsWith(middle.at(-1).textContent)) {
    rest = rest.slice(0, rest.length - middle.at(-1).textContent.length);
    after.unshift(middle.pop());
  }
  underlay.replaceChildren(...before, rest, ...after);
  underlay.normalize();
}

function insertReply(text) {
  document.getElementById("dialog").close();
  const body = document.getElementById("body");
  if (!body.dataset.visited) body.selectionStart = body.value.length;
  body.focus();
  // Unlike setRangeText, this can be taken back with Ctrl+Z.
  document.execCommand("insertText", false, text);
}

document.addEventListener("focusin", ({ target }) => {
  if (target.id === "body") target.dataset.visited = "yes";
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "body") followText();
  if (target.id !== "find-reply") return;
  const wanted = target.value.toLowerCase().split(/\s+/);
  for (const choice of document.querySelectorAll("[data-insert]")) {
    const text = (choice.textContent + choice.dataset.insert).toLowerCase();
    choice.hidden = !wanted.every((word) => text.includes(word));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "find-reply" || event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  document.querySelector("[data-insert]:not([hidden])")?.click();
});

document.addEventListener("click", ({ target }) => {
  const choice = target.closest("[data-insert]");
  if (choice) insertReply(choice.dataset.insert);
});

document.addEventListener("htmx:afterRequest", followText);
