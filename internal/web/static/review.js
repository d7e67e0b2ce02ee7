// The review page: comments on lines, and files that load on request.

/**
 * @typedef {object} Comment
 * @property {string} path
 * @property {number} line
 * @property {boolean} removed
 * @property {string} text
 */

const { task, commit } = /** @type {HTMLElement} */ (document.getElementById("main")).dataset;
const box = /** @type {HTMLTemplateElement | null} */ (document.getElementById("comment-box"));
const storageKey = `comments ${task}`;

/** @type {Comment[]} */
let comments = [];

/** @param {Comment} comment */
const describe = (comment) => `${comment.path}:${comment.line}: ${comment.text}`;

const written = () => comments.filter((comment) => comment.text.trim());

/** Keeps the comments in the browser, and puts them into the forms that send them. */
function save() {
  const all = written();
  for (const input of document.getElementsByName("comments")) input.setAttribute("value", JSON.stringify(all));
  for (const list of document.querySelectorAll(".comments")) {
    list.replaceChildren(...all.map((comment) => Object.assign(document.createElement("li"), { textContent: describe(comment) })));
  }
  const count = document.getElementById("comment-count");
  if (count) {
    count.textContent = String(all.length);
    count.hidden = all.length === 0;
  }
  if (all.length) localStorage.setItem(storageKey, JSON.stringify({ commit, comments: all }));
  else localStorage.removeItem(storageKey);
}

/** Takes up the comments from before. Those on another commit have lost their lines, and become part of the note. */
function load() {
  /** @type {{commit?: string, comments?: Comment[]}} */
  const stored = JSON.parse(localStorage.getItem(storageKey) ?? "{}");
  if (stored.commit === commit) {
    comments = stored.comments ?? [];
  } else if (stored.comments) {
    const note = /** @type {HTMLTextAreaElement} */ (document.getElementById("note"));
    note.value = [note.value, "On an earlier commit:", ...stored.comments.map(describe)].join("\n").trim();
    note.dispatchEvent(new Event("input", { bubbles: true }));
  }
  save();
}

/**
 * @param {HTMLTableRowElement} row
 * @returns {Comment} an empty comment on the row's line
 */
function placeOf(row) {
  const removed = row.matches(".del");
  const path = row.closest("[data-file]")?.getAttribute("data-file") ?? "";
  return { path, line: Number(row.cells[removed ? 0 : 1].textContent), removed, text: "" };
}

/** @param {Comment} place */
const commentAt = (place) =>
  comments.find(({ path, line, removed }) => path === place.path && line === place.line && removed === place.removed);

/**
 * Opens the box for a row's comment, unless it is open.
 * @param {HTMLTableRowElement} row
 * @returns {HTMLTextAreaElement}
 */
function open(row) {
  if (row.nextElementSibling?.matches(".comment")) {
    return /** @type {HTMLTextAreaElement} */ (row.nextElementSibling.querySelector("textarea"));
  }
  const comment = commentAt(placeOf(row)) ?? placeOf(row);
  if (!comments.includes(comment)) comments.push(comment);
  const added = /** @type {Element} */ (box?.content.querySelector("tr")?.cloneNode(true));
  const field = /** @type {HTMLTextAreaElement} */ (added.querySelector("textarea"));
  field.value = comment.text;
  field.addEventListener("input", () => {
    comment.text = field.value;
    save();
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.blur();
  });
  added.querySelector("button")?.addEventListener("click", () => {
    comments = comments.filter((other) => other !== comment);
    added.remove();
    save();
  });
  row.after(added);
  return field;
}

const lines = "[data-file] tr:is(.add, .del, .same)";

/** @param {ParentNode} part gets the boxes of the comments on its lines */
function showComments(part) {
  if (!comments.length) return;
  for (const row of /** @type {NodeListOf<HTMLTableRowElement>} */ (part.querySelectorAll(lines))) {
    if (commentAt(placeOf(row))) open(row);
  }
}

/** @param {Node | null | undefined} node opens a comment on the line that holds it, if one does */
function commentOn(node) {
  const row = (node instanceof Element ? node : node?.parentElement)?.closest(lines);
  if (box && row instanceof HTMLTableRowElement) open(row).focus();
}

/** @param {HTMLAnchorElement} link is replaced, with its file, by what it leads to */
async function loadFile(link) {
  const file = /** @type {Element} */ (link.closest(".file"));
  link.ariaBusy = "true";
  const text = await fetch(link.href).then((response) => response.text(), () => "");
  link.ariaBusy = null;
  const page = new DOMParser().parseFromString(text, "text/html");
  const loaded = page.getElementById(file.id);
  if (!loaded) {
    const detail = page.querySelector("main p")?.textContent ?? "dojo serve did not answer.";
    link.dispatchEvent(new CustomEvent("trouble", { bubbles: true, detail }));
    return;
  }
  file.replaceWith(loaded);
  showComments(loaded);
}

/** @param {SubmitEvent} event is stopped if it would drop comments that the person wants sent */
function confirmAccept(event) {
  const accepting = /** @type {Element} */ (event.target).matches("#accept") && !event.defaultPrevented;
  if (accepting && written().length && !confirm("Your comments go to nobody if you accept. Accept all the same?")) {
    event.preventDefault();
  }
}

document.addEventListener("submit", confirmAccept, { capture: true });
document.addEventListener("sent", (event) => {
  // An accept may yet be refused, so the comments outlast it.
  if (/** @type {Element} */ (event.target).querySelector(".comments")) localStorage.removeItem(storageKey);
});
document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target instanceof HTMLAnchorElement && target.dataset.loads !== undefined) {
    event.preventDefault();
    loadFile(target);
  } else if (target.matches("th")) {
    commentOn(target);
  }
});
document.addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).matches("textarea, input, :popover-open *");
  if (event.key !== "c" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const selected = getSelection()?.anchorNode?.parentElement?.closest(lines);
  const changed = [...document.querySelectorAll("[data-file] tr:is(.add, .del)")];
  const headerHeight = 110;
  commentOn(selected ?? changed.find((row) => row.getBoundingClientRect().top > headerHeight));
});

if (box) {
  document.body.classList.add("commenting");
  load();
  showComments(document);
}
