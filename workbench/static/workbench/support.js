// Pointing at a sentence of the draft, or putting the caret in it, lights up what supports it.
// An edited sentence is no longer the one that was read, so it lights up nothing.

let litSentence = null;

function supportedSentences(text) {
  const support = JSON.parse(document.getElementById("support")?.textContent ?? "[]");
  return support.flatMap((each) => {
    const start = text.indexOf(each.sentence);
    return start < 0 ? [] : [{ ...each, start, end: start + each.sentence.length }];
  });
}

// The range between two offsets in an element's text, which may be spread over several nodes.
function rangeIn(element, start, end) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let at = 0, node; (node = walker.nextNode()); at += node.length) {
    if (start >= at && start < at + node.length) range.setStart(node, start - at);
    if (end > at && end <= at + node.length) range.setEnd(node, end - at);
  }
  return range;
}

// Only letters and digits are compared, as the page shows a passage without its Markdown.
function rangeOfWords(element, words) {
  const letters = (text) => [...text.matchAll(/[\p{L}\p{N}]/gu)];
  const shown = letters(element.textContent);
  const wanted = letters(words).join("");
  const at = wanted ? shown.join("").indexOf(wanted) : -1;
  const last = shown[at + wanted.length - 1];
  return at < 0 || !last ? null : rangeIn(element, shown[at].index, last.index + 1);
}

function lightUp(found) {
  if ((found?.sentence ?? null) === litSentence) return;
  litSentence = found?.sentence ?? null;
  for (const each of document.querySelectorAll(".supporting")) each.classList.remove("supporting");
  CSS.highlights?.delete("support");
  const source = found && document.querySelector(`[data-source="${CSS.escape(found.source)}"]`);
  if (!source) return;
  source.classList.add("supporting");
  const rows = [...source.querySelectorAll("[data-field]")];
  const fields = rows.filter((_, place) => found.fields.includes(place));
  for (const each of fields) each.classList.add("supporting");
  const passage = source.querySelector("blockquote");
  const words = passage && rangeOfWords(passage, found.quote);
  const sentence = rangeIn(document.getElementById("underlay"), found.start, found.end);
  CSS.highlights?.set("support", new Highlight(sentence, ...(words ? [words] : [])));
  // Only the column of sources moves, so that the sentence stays under the pointer.
  const column = document.getElementById("sources");
  const target = (words ?? fields[0] ?? source).getBoundingClientRect();
  const view = column.getBoundingClientRect();
  if (target.top < view.top || target.bottom > view.bottom) column.scrollTop += target.top - view.top - 40;
}

function atCaret() {
  const body = document.activeElement;
  if (body?.id !== "body") return null;
  const caret = body.selectionStart;
  return supportedSentences(body.value).find(({ start, end }) => start <= caret && caret <= end);
}

document.addEventListener("mousemove", ({ target, clientX: x, clientY: y }) => {
  if (target.id !== "body") return litSentence && lightUp(atCaret());
  const underlay = document.getElementById("underlay");
  const holds = (box) => box.left <= x && x <= box.right && box.top - 3 <= y && y <= box.bottom + 3;
  const isUnder = ({ start, end }) => [...rangeIn(underlay, start, end).getClientRects()].some(holds);
  lightUp(supportedSentences(target.value).find(isUnder));
});

for (const name of ["keyup", "focusout", "htmx:afterSettle"]) {
  document.addEventListener(name, () => {
    lightUp(null);
    lightUp(atCaret());
  });
}
