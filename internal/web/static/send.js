// What the scripts that send forms share: the request, and the drafts that are kept in the browser.

/**
 * Keeps a draft, or forgets it if it is empty.
 * @param {string} key
 * @param {string} text
 * @returns {boolean} false if the browser's storage is full or turned off
 */
export function keepDraft(key, text) {
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button is the one that was pressed
 */
export function valuesOf(form, button) {
  return new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
}

/**
 * Sends a form's values without leaving the page.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 * @returns {Promise<{to: string, problem: string}>} the address to go on to, or else why it failed; the other is ""
 */
export async function post(form, body) {
  /** @type {{to?: string, error?: {code: string, message: string}}} */
  let answer;
  try {
    const address = form.getAttribute("action") ?? "";
    const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } });
    answer = await response.json();
  } catch {
    return { to: "", problem: "dojo serve did not answer. Start it and try again: what you typed is kept." };
  }
  if (answer.to) return { to: answer.to, problem: "" };
  if (answer.error?.code === "token") {
    return { to: "", problem: "dojo serve has a new token. Open the address that it printed and try again: what you typed is kept." };
  }
  return { to: "", problem: answer.error?.message ?? "The answer could not be read." };
}
