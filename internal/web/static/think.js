// Keeps what is typed on the Think page until the server has stored it, and sends the
// page's forms without leaving it. The page also works without this file.

import { keepDraft, post, valuesOf } from "./send.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const fields = /** @type {Field[]} */ ([...main.querySelectorAll("[data-draft]")]);

/**
 * @param {Field} field
 * @param {string} address is that of the field's form, which names its session
 */
const keyOf = (field, address = field.form?.getAttribute("action") ?? "") => `draft ${address} ${field.name}`;

function restore() {
  for (const field of fields) {
    field.value ||= localStorage.getItem(keyOf(field)) ?? "";
    keepDraft(keyOf(field), field.value);
    if (field.value) field.closest("details")?.setAttribute("open", "");
  }
}

/**
 * Takes the words that were stored out of a form, and leaves any that were typed meanwhile.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} sent
 */
function clear(form, sent) {
  for (const field of fields.filter((field) => field.form === form)) {
    const text = sent.get(field.name) ?? "";
    const rest = field.value.startsWith(text) ? field.value.slice(text.length) : field.value;
    field.defaultValue = "";
    field.value = rest;
    keepDraft(keyOf(field), rest);
  }
  // A mode is chosen for one reply.
  for (const select of form.querySelectorAll("select")) select.value = "";
}

/**
 * Goes to the session that a first message has started, with whatever was typed meanwhile.
 * @param {string} path
 */
function enter(path) {
  for (const field of fields) {
    keepDraft(keyOf(field), "");
    keepDraft(keyOf(field, path), field.value);
    field.addEventListener("input", () => {
      keepDraft(keyOf(field, path), field.value);
    });
  }
  main.removeEventListener("input", typed);
  location.assign(`${path}#latest`);
}

/** @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  event.stopPropagation();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const body = valuesOf(form, event.submitter);
  const { to, problem } = await post(form, body);

  const message = /** @type {HTMLElement} */ (document.getElementById(form.closest(".packet") ? "packet-problem" : "talk-problem"));
  message.textContent = problem;
  if (problem) message.scrollIntoView({ block: "nearest" });
  if (to) clear(form, body);
  if (to && !document.getElementById("turns")) enter(new URL(to, location.href).pathname);
  else form.ariaBusy = null;
}

/** @param {Event} event */
function typed(event) {
  const field = fields.find((field) => field === event.target);
  if (field) keepDraft(keyOf(field), field.value);
}

/**
 * Brings each new message, and its reply, into view.
 * @param {HTMLElement} turns
 */
function follow(turns) {
  const count = () => turns.querySelectorAll(".said, .reply").length;
  let shown = count();
  new MutationObserver(() => {
    if (count() > shown && !document.activeElement?.closest(".packet")) turns.lastElementChild?.scrollIntoView();
    shown = count();
  }).observe(turns, { childList: true, subtree: true });
}

main.addEventListener("input", typed);
main.addEventListener("submit", submit);
window.addEventListener("pageshow", (event) => {
  // Back can bring up a page just as it was left, with words that have been sent since.
  if (event.persisted) location.reload();
});
const turns = document.getElementById("turns");
if (turns) follow(turns);
restore();
