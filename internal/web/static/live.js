// Keeps the parts of a page that are marked data-live up to date. On each event
// from the server it fetches the page again, and changes only what differs.

/** The address that the page is fetched from. */
let source = document.body.dataset.source ?? "";

/** How long to wait before asking again for a server that has gone, in milliseconds. */
const retryAfter = 1500;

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

async function refresh() {
  const address = source;
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || address !== source) return;
  const atBottom = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 4;
  const following = atBottom && document.querySelector(".log");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // The page has another layout now, as when an empty list gets its first item, so it is loaded whole.
    if (!fresh?.hasAttribute("data-live")) return location.replace(address);
    morph(part, fresh);
  }
  document.title = page.title;
  if (following) scrollTo(0, document.body.scrollHeight);
}

let queue = Promise.resolve();
let due = false;

/** Has the page refreshed once more, after any refresh that is under way. */
function update() {
  if (due) return queue;
  due = true;
  queue = queue
    .then(() => {
      due = false;
      return refresh();
    })
    .catch(() => {}); // the stream fails too, and says so
  return queue;
}

/** @param {"" | "offline" | "signed-out"} state is the id of the banner to show, if any */
function showConnection(state) {
  for (const id of ["offline", "signed-out"]) {
    /** @type {HTMLElement} */ (document.getElementById(id)).hidden = id !== state;
  }
}

/** @type {EventSource | undefined} */
let events;
let retry = 0;

/** Listens to the server. A browser allows a host six connections, so a hidden tab gives its own up. */
function connect() {
  events?.close();
  clearTimeout(retry);
  if (document.hidden) return;
  const stream = new EventSource("/api/events");
  events = stream;
  stream.addEventListener("open", () => showConnection(""));
  stream.addEventListener("change", update);
  stream.addEventListener("tick", update);
  stream.addEventListener("error", async () => {
    stream.close();
    // A stream does not say why it failed.
    const status = await fetch("/api/events", { method: "HEAD" }).then((response) => response.status, () => 0);
    if (stream !== events) return;
    if (status !== 200) showConnection(status === 401 ? "signed-out" : "offline");
    retry = setTimeout(connect, retryAfter);
  });
}

/** @param {MouseEvent} event follows a filter or a pager in place, so that the page does not jump to its top */
async function filter(event) {
  const link = /** @type {Element} */ (event.target).closest("main[data-live] :is(a[data-filter], .pager a)");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!(link instanceof HTMLAnchorElement) || !plain || document.querySelector(".connection:not([hidden])")) return;
  event.preventDefault();
  const list = link.closest(".pager")?.closest(".card");
  // A shorter list must not pull the page up.
  document.body.style.minHeight = list ? "" : `${scrollY + innerHeight}px`;
  source = link.pathname + link.search;
  history.pushState(null, "", source);
  await update();
  list?.scrollIntoView();
}

if (source) {
  document.addEventListener("outdated", update);
  document.addEventListener("click", filter);
  window.addEventListener("popstate", () => {
    if (!document.querySelector("main[data-live]")) return;
    source = location.pathname === "/" ? (document.body.dataset.source ?? "") : location.pathname + location.search;
    update();
  });
}
if (source && document.querySelector("main[data-live], main [data-live], .side, main form")) {
  document.addEventListener("visibilitychange", connect);
  connect();
}
