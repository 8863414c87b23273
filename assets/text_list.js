// One page of the list of texts, moved through by click or key.
//
// The position lives here and is sent whole with a move counter. Sending steps instead would
// lose keys pressed faster than the server answers.
const STEPS = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 };
const STEPS_IN_THE_LIST = { ArrowDown: 1, ArrowUp: -1 };
const TYPING = "input, textarea, select, [contenteditable], [role=slider], [role=radio], [role=tab]";

export default function ({ data, parentElement, setStateValue }) {
  const list = parentElement.querySelector(".al-list");
  const [previous, counter, next] = parentElement.querySelector(".al-list-bar").children;
  const cursor = (list.cursor ??= { moves: data.moves });
  if (data.moves >= cursor.moves) Object.assign(cursor, { position: data.position, moves: data.moves });

  function draw() {
    counter.textContent = `${(cursor.position + 1).toLocaleString("en")} of ${data.total.toLocaleString("en")}`;
    previous.disabled = cursor.position === 0;
    next.disabled = cursor.position === data.total - 1;
    for (const item of list.children) {
      const current = item.position === cursor.position;
      item.setAttribute("aria-current", current);
      item.tabIndex = current ? 0 : -1; // one stop for the Tab key, not a hundred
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

  function makeItem([position, title, detail]) {
    const item = Object.assign(document.createElement("button"), { className: "al-item", position });
    item.append(
      Object.assign(document.createElement("span"), { className: "al-clamp", textContent: title }),
      Object.assign(document.createElement("small"), { textContent: detail }),
    );
    return item;
  }

  function onKey(event) {
    const step = STEPS[event.key] ?? (list.contains(event.target) && STEPS_IN_THE_LIST[event.key]);
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!step || modified || event.target.closest?.(TYPING)) return;
    event.preventDefault();
    move(cursor.position + step);
  }

  const items = JSON.stringify(data.items);
  if (list.shown !== items) list.replaceChildren(...data.items.map(makeItem));
  list.shown = items;
  list.onclick = (event) => move(event.target.closest(".al-item")?.position ?? -1);
  previous.onclick = () => move(cursor.position - 1);
  next.onclick = () => move(cursor.position + 1);
  document.removeEventListener("keydown", list.onKey);
  document.addEventListener("keydown", (list.onKey = onKey));
  draw();
  return () => document.removeEventListener("keydown", list.onKey);
}
