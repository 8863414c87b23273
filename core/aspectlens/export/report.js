
// This follows report_search.js in one script, and uses its functions.
// Users' text reaches the page only as text nodes, never as markup.
const PAGE = 25;

const { aspects, sentiments, levels, texts } = data;
let patterns = [];
let pool = texts; // what the search looks in
let matches = texts;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children) node.append(child);
  return node;
}

// A run's style is one number, made by _style_code in report.py.
function run(text, style) {
  if (!style) return [text];
  const digit = (base) => {
    const last = style % base;
    style = (style - last) / base;
    return last;
  };
  const [level, shade, phrase] = [levels + 1, aspects.length, aspects.length + 1].map(digit);
  const classes = (level ? `s${shade} l${level} ` : "") + (phrase ? `p${phrase - 1}` : "");
  return [element("span", classes, text), ...(style ? [sentimentSign(sentiments[style - 1])] : [])];
}

function sentimentSign([name, mark, color]) {
  const sign = element("i", "al-sentiment");
  Object.assign(sign, { title: name, ariaLabel: name, role: "img" });
  sign.dataset.mark = mark;
  sign.style.background = color;
  return sign;
}

function shaded(className, [text, runs]) {
  if (!text) return "";
  const paragraph = element("p", className);
  paragraph.dir = "auto";
  for (let at = 0, start = 0; at < runs.length; start += runs[at], at += 2) {
    const part = text.slice(start, start + runs[at]);
    paragraph.append(...run(part, runs[at + 1]));
  }
  return paragraph;
}

function phraseList(record) {
  const list = element("div", "phrases");
  const absent = aspects.filter((_, index) => !record.phrases[index].length);
  record.phrases.forEach((phrases, index) => {
    if (!phrases.length) return;
    const key = element("span", `al-key s${index} l7 p${index}`, aspects[index]);
    list.append(element("div", "", key, " ", element("span", `of${index}`, phrases.join("; "))));
  });
  if (absent.length) list.append(element("div", "al-absent", `${absent.join(", ")}: not found`));
  return list;
}

function article(record) {
  const details = [record.id, record.details, record.cut ? "cut short" : ""].filter(Boolean);
  const heading = element("p", "details", details.join(" · "));
  const fields = [shaded("al-title", record.title), shaded("al-text", record.text)];
  return element("article", "", element("div", "", heading, ...fields), phraseList(record));
}

function markMatches() {
  if (!CSS.highlights) return;
  const marks = new Highlight();
  const where = byId("aspect").value === "" ? "p" : `.of${byId("aspect").value}`;
  for (const paragraph of byId("results").querySelectorAll(where)) {
    for (const pattern of patterns) {
      for (const match of paragraph.textContent.matchAll(pattern)) {
        const range = new Range();
        range.setStart(...placeOf(paragraph, match.index));
        range.setEnd(...placeOf(paragraph, match.index + match[0].length));
        marks.add(range);
      }
    }
  }
  CSS.highlights.set("match", marks);
}

function placeOf(paragraph, offset) {
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
  return [walker.currentNode, offset];
}

function showMore() {
  const shown = byId("results").childElementCount;
  byId("results").append(...matches.slice(shown, shown + PAGE).map(article));
  byId("more").hidden = shown + PAGE >= matches.length;
  markMatches();
}

function search() {
  const query = byId("query").value.trim();
  patterns = patternsOf(query);
  matches = searched(pool, query, byId("aspect").value);
  const [found, all] = [matches, pool].map((list) => list.length.toLocaleString("en"));
  byId("found").textContent = `${found} of ${all} ${pool.length === 1 ? "text" : "texts"}`;
  byId("results").replaceChildren();
  showMore();
}

function searchFromTheTop() {
  search();
  if (byId("texts").getBoundingClientRect().top < 0) byId("texts").scrollIntoView();
}

aspects.forEach((aspect, index) => byId("aspect").add(new Option(`in ${aspect}`, index)));
byId("query").addEventListener("input", searchFromTheTop);
byId("aspect").addEventListener("change", searchFromTheTop);
byId("more").addEventListener("click", showMore);
search();
