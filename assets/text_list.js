// One page of the list of texts, moved through by click or key.
//
// The position lives here and is sent whole with a move counter. Sending steps instead would
// lose keys pressed faster than the server answers. An open text that fails the filters has a
// position halfway between two others.
const STEPS = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 };
const STEPS_IN_THE_LIST = { ArrowDown: 1, ArrowUp: -1 };
const TYPING = "input, textarea, select, [contenteditable], [role=slider], [role=radio], [role=tab]";
const SIDEBAR = "[data-testid=stSidebar]";

// The field in which a search was just entered. It keeps the focus, so that typing can go on, but
// until then the arrows are the list's. This outlasts the list, which goes when nothing is found.
let entered = null;
document.addEventListener("pointerdown", () => (entered = null), true);
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter") entered = target.matches(`${SIDEBAR} input`) ? target : null;
  else if (!key?.startsWith("Arrow")) entered = null;
}, true);

function isTyping({ key, target }) {
  if (!target.closest?.(TYPING)) return false;
  const isClosedChoice = target.matches(`${SIDEBAR} [role=combobox]:not([aria-expanded=true])`);
  return !(key.startsWith("Arrow") && (target === entered || isClosedChoice));
}

export default function ({ data, parentElement, setStateValue }) {
  const list = parentElement.querySelector(".al-list");
  const [previous, counter, next] = parentElement.querySelector(".al-list-bar").children;
  const cursor = (list.cursor ??= { moves: data.moves });
  // A server that has been restarted counts from 0 again.
  const isUpToDate = data.moves >= cursor.moves || data.moves < list.counted;
  if (isUpToDate) Object.assign(cursor, { position: data.position, moves: data.moves });
  if ((list.textId ?? data.id) !== data.id) document.querySelector("[data-testid=stMain]").scrollTop = 0;
  Object.assign(list, { counted: data.moves, textId: data.id });

  function draw() {
    const place = Number.isInteger(cursor.position) ? (cursor.position + 1).toLocaleString("en") : "–";
    counter.textContent = `${place} of ${data.total.toLocaleString("en")}`;
    previous.disabled = cursor.position <= 0;
    next.disabled = cursor.position >= data.total - 1;
    for (const item of list.children) {
      const current = item.position === cursor.position;
      item.setAttribute("aria-current", current);
      item.tabIndex = Math.abs(item.position - cursor.position) < 1 ? 0 : -1; // one stop for the Tab key, not a hundred
      if (current) scrollTo(item);
      if (current && list.contains(document.activeElement)) item.focus({ preventScroll: true });
    }
  }

  function scrollTo(item) {
    const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
  }

  function move(position) {
    if (position < 0 || position >= data.total || position === cursor.position) return;
    Object.assign(cursor, { position, moves: cursor.moves + 1 });
    draw();
    setStateValue("cursor", { ...cursor });
  }

  function step(by) {
    move((by > 0 ? Math.floor : Math.ceil)(cursor.position) + by);
  }

  function makeItem([position, title, detail]) {
    const item = Object.assign(document.createElement("button"), { className: "al-item", position });
    item.append(
      Object.assign(document.createElement("span"), { className: "al-clamp", textContent: title }),
      Object.assign(document.createElement("small"), { textContent: detail }),
    );
    return item;
  }

  function onKey(event) {
    const by = STEPS[event.key] ?? (list.contains(event.target) && STEPS_IN_THE_LIST[event.key]);
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!by || modified || isTyping(event)) return;
    event.preventDefault();
    if (event.target.closest?.(TYPING)) event.target.blur(); // The other keys then work too.
    step(by);
  }

  const items = JSON.stringify(data.items);
  if (list.shown !== items) list.replaceChildren(...data.items.map(makeItem));
  list.shown = items;
  list.onclick = (event) => move(event.target.closest(".al-item")?.position ?? -1);
  previous.onclick = () => step(-1);
  next.onclick = () => step(1);
  document.removeEventListener("keydown", list.onKey, true);
  document.addEventListener("keydown", (list.onKey = onKey), true);
  draw();
  return () => document.removeEventListener("keydown", list.onKey, true);
}
