// The Lens page's form: hands over a saved lens, and keeps typing that a reload would lose.
const UNSENT = "aspectlens unsent typing";

export default function ({ data: { saved } }) {
  if (saved && saved.id !== window.savedLens) {
    window.savedLens = saved.id;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([saved.content], { type: "application/toml" }));
    link.download = "lens.toml";
    link.click();
  }
  if (!window.keepsTyping) {
    window.keepsTyping = true;
    keepTyping();
  }
}

// A field sends its text only when the user leaves it, which they need not do before a reload.
function keepTyping() {
  const fields = () => [...document.querySelectorAll(".st-key-draft :is(textarea, input)")];
  const unsent = JSON.parse(sessionStorage.getItem(UNSENT));
  sessionStorage.removeItem(UNSENT);
  addEventListener("pagehide", () => {
    const { activeElement: field } = document;
    const typing = { address: location.href, at: fields().indexOf(field), text: field.value };
    if (typing.at >= 0) sessionStorage.setItem(UNSENT, JSON.stringify(typing));
  });
  if (unsent?.address !== performance.getEntriesByType("navigation")[0].name) return;
  const timer = setInterval(() => {
    const field = fields()[unsent.at];
    if (!field) return;
    clearInterval(timer);
    if (field.value === unsent.text) return;
    field.focus();
    field.select();
    document.execCommand("insertText", false, unsent.text); // React sees this as typing.
    setTimeout(() => field.blur());
  }, 100);
}
