"use strict";

// The dashboard's search, step for step as in features/filters/search.py, so that counts agree.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const LETTER = "[\\p{L}\\p{N}_\\u0300-\\u036f]";
const WORD = new RegExp(`[\\p{L}\\p{N}_]${LETTER}*`, "gu");
const UNSPACED = new RegExp(`[${data.unspaced}]`, "u");
const SCRIPT_RUN = new RegExp(`[${data.unspaced}]+|[^${data.unspaced}]+`, "gu");

const wordsOf = (text) => text.match(WORD) ?? [];

// A text must hold every part. A part is a word or a phrase, in each way that it may be divided.
function partsOf(query) {
  const found = [...query.toLowerCase().matchAll(/["“”]([^"“”]*)["“”]|(\S+)/g)];
  return found
    .map(([, quoted, bare]) => ({ words: wordsOf(quoted || bare || ""), whole: Boolean(quoted) }))
    .filter(({ words }) => words.length)
    .map(({ words, whole }) => {
      const divided = words.flatMap((word) => word.match(SCRIPT_RUN).flatMap(divide));
      return { phrases: divided.length > words.length ? [words, divided] : [words], whole };
    });
}

// As _divide in text/segmentation.py, with the browser's own copy of ICU.
function divide(run) {
  if (!UNSPACED.test(run) || !Intl.Segmenter) return [run];
  const words = [];
  for (const { segment } of new Intl.Segmenter("en", { granularity: "word" }).segment(run)) {
    const apart = [words.at(-1), segment].some((word) => data.particles.includes(word));
    const isEnding = words.length && !apart && /^[\u3040-\u309f]+$/.test(segment);
    words.push(isEnding ? words.pop() + segment : segment);
  }
  return words;
}

function fits(term, word, whole) {
  if (UNSPACED.test(word)) return term.includes(word);
  return whole ? term === word : term.startsWith(word);
}

// Within an aspect, at least one word of the phrase lies in one of the aspect's ranges of words.
function hasPhrase(record, words, whole, aspect) {
  record.words ??= wordsOf(`${record.title[0]}\n${record.text[0]}`).join(" ").toLowerCase();
  if (!words.every((word) => record.words.includes(word))) return false;
  const terms = record.words.split(" ");
  return terms.some(
    (_, at) =>
      words.every((word, ahead) => fits(terms[at + ahead] ?? "", word, whole)) &&
      (aspect === "" || record.marked[aspect].some(([a, b]) => a < at + words.length && at < b)),
  );
}

function searched(records, query, aspect) {
  if (!query) return records;
  const parts = partsOf(query);
  const holds = (record, { phrases, whole }) =>
    phrases.some((words) => hasPhrase(record, words, whole, aspect));
  return records.filter(
    (record) => record.id === query || (parts.length && parts.every((part) => holds(record, part))),
  );
}

// Where to mark the matches in the texts that are shown.
function patternsOf(query) {
  return partsOf(query).map(({ phrases: [words], whole }) => {
    const between = `${whole ? "" : `${LETTER}*`}[^\\p{L}\\p{N}_]+`;
    const before = UNSPACED.test(words[0]) ? "" : `(?<!${LETTER})`;
    const after = whole && !UNSPACED.test(words.at(-1)) ? `(?!${LETTER})` : "";
    return new RegExp(before + words.join(between) + after, "giu");
  });
}
