// Keeps the parts of a page that are marked data-live up to date. On each event
// from the server it fetches the page again, and changes only what differs.

const source = document.body.dataset.source;
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");

/**
 * Makes a node like a newer one in place, which keeps the focus, the selection and what the reader has unfolded.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = new Set([...fresh.children].map(idOf));
  for (const child of [...old.children]) {
    if (child.id && !wanted.has(child.id)) child.remove();
  }
  let cursor = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = cursor;
    while (match && idOf(child) && idOf(match) !== idOf(child)) match = match.nextSibling;
    if (match?.nodeName !== child.nodeName || idOf(match) !== idOf(child)) {
      old.insertBefore(child, cursor);
      continue;
    }
    drop(cursor, match);
    morph(match, child);
    cursor = match.nextSibling;
  }
  drop(cursor, null);
}

/**
 * Removes a run of siblings.
 * @param {ChildNode | null} from
 * @param {ChildNode | null} until is the first to stay
 */
function drop(from, until) {
  for (let node = from; node && node !== until; ) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

/** @param {string} address */
async function refresh(address) {
  const response = await fetch(address);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const following = document.querySelector(".log") && scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 4;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // An empty page has something to show now, and another layout for it.
    if (!fresh?.hasAttribute("data-live")) return location.replace(address);
    morph(part, fresh);
  }
  document.title = page.title;
  if (following) scrollTo(0, document.body.scrollHeight);
}

/** @param {string} address */
function follow(address) {
  /** @type {EventSource | undefined} */
  let events;
  let queue = Promise.resolve();
  let due = false;
  const changed = () => {
    offline.hidden = true;
    if (due) return;
    due = true;
    queue = queue
      .then(() => {
        due = false;
        return refresh(address);
      })
      .catch(() => {}); // the stream fails too, and says so
  };
  // A browser allows a host six connections, so a hidden tab gives its own up.
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/api/events");
    events.addEventListener("change", changed);
    events.addEventListener("tick", changed);
    events.addEventListener("error", () => {
      offline.hidden = false;
    });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

if (source && document.querySelector("main[data-live], main [data-live], .side")) follow(source);
