// The import page: gathers files from the pickers or a drop, and shows the upload's progress.

const form = document.getElementById("upload");
const dropzone = document.getElementById("dropzone");
const chosen = document.getElementById("chosen");
const bar = chosen.querySelector("progress");
let files = [];

// A path within the chosen folder, as the command line would name it.
const pathOf = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "");

function choose(list) {
  const bytes = list.reduce((sum, file) => sum + file.size, 0);
  const tooMuch = list.length > form.dataset.mostFiles || bytes > form.dataset.mostBytes;
  files = tooMuch ? [] : list;
  document.getElementById("too-much").hidden = !tooMuch;
  chosen.hidden = !files.length;
  chosen.querySelector(".count").textContent = files.length;
  const badge = (file) =>
    Object.assign(document.createElement("li"), { className: "badge neutral", textContent: pathOf(file) || file.name });
  chosen.querySelector("ul").replaceChildren(...files.map(badge));
}

dropzone.addEventListener("change", ({ target }) => {
  // A folder's pictures and the like are not sent, so that they don't count against the limits.
  const suffixes = form.dataset.documents.split(" ");
  const meant = (file) => !pathOf(file) || suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix));
  choose([...target.files].filter(meant));
  target.value = "";
});

for (const type of ["dragover", "dragleave", "drop"]) {
  dropzone.addEventListener(type, (event) => {
    event.preventDefault();
    dropzone.classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose([...event.dataTransfer.files]);
  });
}

// The results poll from inside the form, so each listener answers only the form's own request.
const on = (type, act) => form.addEventListener(type, (event) => event.target === form && act(event.detail));

on("htmx:configRequest", ({ formData }) => {
  for (const file of files) {
    formData.append("file", file);
    if (pathOf(file)) formData.append("path", pathOf(file));
  }
  // With the folder's name, the next import of it can tell which files have gone.
  formData.append("folder", files[0]?.webkitRelativePath.split("/")[0] ?? "");
  bar.hidden = false;
});

on("htmx:xhr:progress", ({ loaded, total }) => {
  // Once all is sent the server is reading, for which there is no measure.
  if (loaded < total) bar.value = loaded / total;
  else bar.removeAttribute("value");
});

on("htmx:afterRequest", ({ successful }) => {
  bar.hidden = true;
  if (successful) choose([]);
});
