// Sends the forms that are marked data-send without leaving the page, so that a refusal or a
// server that is down loses nothing. data-send="stay" also stays there after a success.
// What is typed into a form with data-draft is kept in the browser until it has been sent.

import { keepDraft, post, valuesOf } from "./send.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @param {HTMLFormElement} form */
const draftKey = (form) => `draft ${form.dataset.draft}`;

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {Field[]} */ ([...form.querySelectorAll("textarea, select, input:not([type=hidden])")]);

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & {type: "checkbox"}}
 */
const isCheckbox = (field) => field.type === "checkbox";

/** @param {Field} field */
const contentOf = (field) => (isCheckbox(field) ? field.checked : field.value);

/**
 * Keeps only the fields that were changed, so that a draft never undoes a later change to the others.
 * @param {HTMLFormElement} form
 */
function keep(form) {
  const untouched = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  untouched.reset();
  const defaults = fieldsOf(untouched).map(contentOf);
  const changed = fieldsOf(form).filter((field, i) => contentOf(field) !== defaults[i]);
  const draft = Object.fromEntries(changed.map((field) => [field.name, contentOf(field)]));
  if (!keepDraft(draftKey(form), changed.length ? JSON.stringify(draft) : "")) {
    showProblem(form, "This browser has no room to keep what you typed, so stay on the page until it is sent.");
  }
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const draft = JSON.parse(localStorage.getItem(draftKey(form)) ?? "{}");
  for (const field of fieldsOf(form).filter(({ name }) => name in draft)) {
    if (isCheckbox(field)) field.checked = draft[field.name];
    else field.value = draft[field.name];
  }
}

/**
 * Shows a problem in its form or, if that has no room for one, in a sheet.
 * @param {Element} where
 * @param {string} text
 */
function showProblem(where, text) {
  const own = where.querySelector(".problem");
  const sheet = /** @type {HTMLElement} */ (document.getElementById("trouble"));
  const place = own ?? /** @type {Element} */ (sheet.querySelector(".problem"));
  place.textContent = text;
  if (own) return own.scrollIntoView({ block: "nearest" });
  sheet.showPopover();
  sheet.querySelector("button")?.focus();
}

/** @param {SubmitEvent} event */
async function send(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.send === undefined || event.defaultPrevented) return;
  event.preventDefault();
  form.querySelector(".problem")?.replaceChildren();
  const { to, problem } = await post(form, valuesOf(form, event.submitter));
  if (!to) {
    form.ariaBusy = null;
    showProblem(form, problem);
    return;
  }
  if (form.dataset.draft) form.reset();
  form.dispatchEvent(new Event("sent", { bubbles: true }));
  if (form.dataset.send !== "stay" || !document.body.dataset.source) return location.assign(to);
  form.ariaBusy = null;
  if (form.popover) form.hidePopover();
  document.dispatchEvent(new Event("outdated"));
}

/** @type {WeakSet<HTMLFormElement>} */
const watched = new WeakSet();

/** Gives each form that is new to the page its draft, and keeps that from then on. */
function watchDrafts() {
  for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form[data-send][data-draft]"))) {
    if (watched.has(form)) continue;
    watched.add(form);
    restore(form);
    form.addEventListener("input", () => keep(form));
    form.querySelector("[type=reset]")?.addEventListener("click", (event) => {
      if (!confirm("Discard what you typed?")) event.preventDefault();
    });
    form.addEventListener("reset", () => keepDraft(draftKey(form), ""));
  }
}

document.addEventListener("submit", send);
document.addEventListener("trouble", (event) => {
  showProblem(/** @type {Element} */ (event.target), /** @type {CustomEvent<string>} */ (event).detail);
});
// A live page gains sheets after it has loaded.
document.addEventListener("beforetoggle", watchDrafts, { capture: true });
watchDrafts();
