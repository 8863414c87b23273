
// The overview's numbers. This follows report.js in one script, and uses its functions.
const numbers = JSON.parse(byId("brief-data").textContent);

function listOnly(own, about) {
  pool = own;
  byId("counted").hidden = !about;
  byId("counted").querySelector("span").textContent = about;
  byId("query").value = byId("aspect").value = "";
  search();
  byId("texts").scrollIntoView();
}

byId("brief")?.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action=number]");
  if (!button) return;
  const [name, count, packed] = numbers[button.dataset.value];
  const bits = atob(packed);
  const own = texts.filter((_, at) => bits.charCodeAt(at >> 3) & (128 >> at % 8));
  const [shown, all] = [own.length, count].map((n) => n.toLocaleString("en"));
  const held = own.length < count ? `, of which this report holds ${shown}` : "";
  listOnly(own, `${name}: ${all} ${count === 1 ? "text" : "texts"}${held}.`);
});
byId("counted").querySelector("button").addEventListener("click", () => listOnly(texts, ""));
