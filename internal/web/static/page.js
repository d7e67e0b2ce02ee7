// Keys, the theme and forms. Every page works without this file.
// It is loaded before the body, so that a chosen theme is there for the first paint.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  /** Switches to the other theme, and follows the system's again once they agree. */
  const switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = other === system ? "" : other;
    localStorage.setItem("theme", root.dataset.theme);
  };

  /** @param {number} step moves the focus so many rows down the page's list */
  const moveRow = (step) => {
    const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-row]")]);
    rows[Math.max(0, rows.findIndex((row) => row.matches(":focus")) + step)]?.focus();
  };

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const field = event.target;
    if (field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement || field instanceof HTMLSelectElement) {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        field.form?.requestSubmit();
      } else if (event.key === "Escape" && !field.closest("[popover]")) {
        field.blur();
      }
      return;
    }
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(":popover-open")) return;
    // Caps Lock must not turn one key into another.
    const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const control = document.querySelector(`[data-key~="${CSS.escape(key)}"]`);
    if (control instanceof HTMLElement) {
      event.preventDefault();
      // A key that is held down must not accept one change after another.
      if (!event.repeat) control.click();
    } else if (event.key === "j" || event.key === "k") {
      moveRow(event.key === "j" ? 1 : -1);
    }
  };

  /** @param {SubmitEvent} event is let through once for each form */
  const submit = (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (event.defaultPrevented) return;
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  };

  /** How long the page after an accept takes no other, in milliseconds. The second half of a double press must land nothing. */
  const pause = 900;
  let holding = 0;

  /** Begins that pause, or begins it anew. */
  const hold = () => {
    root.classList.add("holding");
    clearTimeout(holding);
    if (document.readyState === "complete") holding = setTimeout(() => root.classList.remove("holding"), pause);
    else window.addEventListener("load", hold);
  };

  /** @param {SubmitEvent} event is stopped if it is an accept during the pause */
  const guardAccept = (event) => {
    const form = /** @type {Element} */ (event.target);
    // When a notice goes, Accept moves up to where Dismiss was.
    if (form.matches(".notice")) hold();
    if (!form.matches("[data-accepts]")) return;
    if (!root.classList.contains("holding")) return sessionStorage.setItem("accepted", "yes");
    event.preventDefault();
    hold();
  };

  if (sessionStorage.getItem("accepted")) hold();
  sessionStorage.removeItem("accepted");
  document.addEventListener("submit", guardAccept, { capture: true });
  document.addEventListener("keydown", press);
  document.addEventListener("submit", submit);
  document.addEventListener("DOMContentLoaded", () => {
    document.getElementById("theme")?.addEventListener("click", switchTheme);
    document.querySelector(".side [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  });
  window.addEventListener("pageshow", () => {
    // The back button can bring a page back just as it was left.
    for (const form of document.forms) form.ariaBusy = null;
    // On a touch screen, the keyboard would cover the reply.
    if (!matchMedia("(pointer: coarse)").matches) document.getElementById("message")?.focus({ preventScroll: true });
  });
}
