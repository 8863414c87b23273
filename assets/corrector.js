// A highlighted text whose words can be selected and corrected. The server has escaped its HTML.
//
// Offsets are UTF-16 units within a paragraph; the server converts them. Requests are numbered and
// sent until the server has counted them, since a trigger would drop those that come fast. Until
// then they are also in the tab's storage, so that they outlast a lost connection and a reload.
const RETRY_MS = 1500;
const PARAGRAPH = ".al-title, .al-text";
const TYPING = "input, textarea, select, [contenteditable]";
const KEYS = { Delete: "remove", Backspace: "remove" };

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".al-corrector");
  const selection = document.getSelection();
  const app = document.querySelector("[data-testid=stApp]").dataset;
  const stored = JSON.parse(sessionStorage.getItem(data.desk)) ?? [];
  const waiting = stored.filter((request) => request.number > data.done);
  const isLate = () => waiting.length > 0 && (app.testConnectionState !== "CONNECTED" || Date.now() - waiting[0].number >= RETRY_MS);

  function report() {
    sessionStorage.setItem(data.desk, JSON.stringify(waiting));
    const late = isLate();
    if (late) root.lateOn = data.id;
    if (root.lateOn !== data.id || (!late && root.querySelector(".al-notice.error"))) root.lateOn = null;
    const changes = waiting.length === 1 ? "1 change is" : `${waiting.length} changes are`;
    const unsaved = `${changes} not saved yet. Keep this tab open: it tries again until AspectLens answers.`;
    const text = late ? unsaved : root.lateOn === null ? "" : "Your changes are saved now.";
    const line = (root.line ??= Object.assign(document.createElement("div"), { role: "status" }));
    line.className = `al-notice ${late ? "warning" : "info"}`;
    if (line.textContent !== text) line.textContent = text;
    if (!text) line.remove();
    else if (!line.isConnected) (root.querySelector(".al-tools") ?? root).append(line);
  }

  // The time makes each sending a new value, which the server answers even after a restart.
  function sendWaiting() {
    setStateValue("sent", { requests: [...waiting], at: Date.now() });
  }

  function retry() {
    if (!isLate()) return;
    report();
    if (app.testScriptState !== "running") sendWaiting(); // Sending would start the run again.
  }

  function offsetIn(paragraph, node, offset) {
    const before = new Range();
    before.selectNodeContents(paragraph);
    const side = before.comparePoint(node, offset);
    if (side === 0) before.setEnd(node, offset);
    return side < 0 ? 0 : before.toString().length;
  }

  function pointAt(paragraph, offset) {
    const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
    return [walker.currentNode, Math.min(offset, walker.currentNode.length)];
  }

  // The part of the selection that lies in the first paragraph that it touches.
  function selected() {
    if (!selection.rangeCount) return null;
    const range = selection.getRangeAt(0);
    for (const [place, paragraph] of root.querySelectorAll(PARAGRAPH).entries()) {
      if (!range.intersectsNode(paragraph)) continue;
      const start = offsetIn(paragraph, range.startContainer, range.startOffset);
      const end = offsetIn(paragraph, range.endContainer, range.endOffset);
      const field = paragraph.matches(".al-title") ? "title" : "text";
      if (start < end || range.collapsed) return { place, field, start, end };
    }
    return null;
  }

  function select({ place, start, end }) {
    const paragraph = root.querySelectorAll(PARAGRAPH)[place];
    if (paragraph) selection.setBaseAndExtent(...pointAt(paragraph, start), ...pointAt(paragraph, end));
  }

  function highlightsAt(chosen) {
    const overlaps = (span) => span.field === chosen.field && span.start < chosen.end && chosen.start < span.end;
    const misfit = (span) => Math.abs(span.start - chosen.start) + Math.abs(span.end - chosen.end);
    return data.spans.filter(overlaps).sort((a, b) => misfit(a) - misfit(b));
  }

  function enableTools() {
    const chosen = selected();
    const words = Boolean(chosen && chosen.start < chosen.end);
    const lit = words && highlightsAt(chosen).length > 0;
    const enabled = { mark: words, remove: lit, feel: lit };
    for (const tool of root.querySelectorAll("[data-verb]")) {
      if (tool.dataset.verb in enabled) tool.disabled = !enabled[tool.dataset.verb];
    }
  }

  function send(verb, position) {
    const chosen = selected();
    const marking = { mark: { aspect: position }, feel: chosen && { ...highlightsAt(chosen)[0], sentiment: position } };
    const number = Math.max(Date.now(), (waiting.at(-1)?.number ?? data.done) + 1);
    waiting.push({ number, verb, id: data.id, ...data.seen, ...chosen, ...marking[verb] });
    root.lateOn = null;
    report();
    sendWaiting();
    // A new highlight stays selected where its sentiment may be the next thing to set.
    if (verb !== "mark" || !root.querySelector("[data-verb=feel]")) selection.removeAllRanges();
  }

  function onClick(event) {
    const tool = event.target.closest("[data-verb]");
    if (tool) return send(tool.dataset.verb, Number(tool.dataset.position));
    const caret = selected();
    if (!caret || caret.start < caret.end || !event.target.closest(PARAGRAPH)) return;
    const underlined = highlightsAt({ ...caret, start: caret.start - 1, end: caret.end + 1 })
      .find((span) => event.target.closest(`.p${span.aspect}`));
    if (underlined) select({ ...underlined, place: caret.place });
  }

  function onKey(event) {
    if (event.altKey || event.target.closest?.(TYPING)) return;
    const command = event.ctrlKey || event.metaKey;
    const shortcut = { z: event.shiftKey ? "redo" : "undo", y: event.ctrlKey && "redo" }[event.key.toLowerCase()];
    const verb = command ? shortcut : KEYS[event.key];
    const digit = !command && /^[1-9]$/.test(event.key);
    if (!verb && !digit) return;
    enableTools();
    const tool = root.querySelector(digit ? `[data-verb=mark][data-position="${event.key - 1}"]` : `[data-verb=${verb}]`);
    if (!tool || tool.disabled) return;
    event.preventDefault();
    if (!event.repeat) tool.click();
  }

  if (root.shown !== data.html) {
    const chosen = root.textId === data.id && selected();
    root.innerHTML = root.shown = data.html;
    if (chosen) select(chosen);
  }
  root.textId = data.id;
  root.onclick = onClick;
  root.onmousedown = (event) => void (event.target.closest(".al-tools") && event.preventDefault());
  root.listening?.abort();
  const { signal } = (root.listening = new AbortController());
  document.addEventListener("keydown", onKey, { signal });
  document.addEventListener("selectionchange", enableTools, { signal });
  window.addEventListener("beforeunload", (event) => void (isLate() && event.preventDefault()), { signal });
  const retrying = setInterval(retry, RETRY_MS);
  signal.onabort = () => clearInterval(retrying);
  enableTools();
  report();
  return () => root.listening.abort();
}
