// Text search. Stems, weights and scores come from term_tables.py: this file splits text into words, looks them up and adds.

const tables = JSON.parse(document.getElementById("tables").textContent);
const postingsByTerm = new Map(tables.postingsByTerm);
const termsByWord = new Map(tables.termsByWord); // only the words that differ from their term
const stopWords = new Set(tables.stopWords);
const suffixes = new Set(tables.suffixes);
const segmentsByChunk = new Map();

const MIN_STEM_LENGTH = 3;
const MAX_CACHED_CHUNK_COUNT = 100_000;
const UNSPACED_CHARACTERS = "\\u3005-\\u9fff\\uac00-\\ud7af\\u0e00-\\u0e7f\\u{20000}-\\u{3ffff}"; // Chinese, Japanese, Korean, Thai
const CHUNK_PATTERN = /(?<![\w.])(?:[cC]\+\+|[cCfF]#(?![a-zA-Z]))|[\p{L}\p{M}\p{N}_\xad]+/gu;
const RUN_PATTERN = new RegExp(`([${UNSPACED_CHARACTERS}]+)|[^${UNSPACED_CHARACTERS}]+`, "gu");
const SUBWORD_BOUNDARY_PATTERN = /_+|(?<=\P{Lu})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const LANGUAGE_NAMES = new Map([["c++", "cpp"], ["c#", "csharp"], ["f#", "fsharp"]]);

function normalizeWord(word) {
  return word
    .normalize("NFKD")
    .replace(/(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f\ufe00-\ufe0f\xad]/g, "")
    .replace(/[^\0-\x7f]/g, (letter) => tables.baseLetters[letter] ?? letter)
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("ß", "ss");
}

/** Split `chunk`, a match of `CHUNK_PATTERN`, as the tokenizer does. Return each `word` with its `start` and `end` offsets. */
function splitChunk(chunk) {
  if (/^[A-Z]?[a-z0-9]+$/.test(chunk)) { // the usual case, which needs no splitting and no normalization
    const word = chunk.toLowerCase();
    return word.length > 1 && !stopWords.has(word) ? [{ word, start: 0, end: word.length }] : [];
  }
  const segments = [];
  const addSegment = (text, start, word = normalizeWord(text)) => segments.push({ word, start, end: start + text.length });
  for (const { 0: run, 1: isUnspaced, index: runStart } of chunk.matchAll(RUN_PATTERN)) {
    let offset = runStart;
    if (isUnspaced) {
      const characters = [...run];
      for (const [index, character] of characters.entries()) {
        if (character >= "\u3400" || characters.length === 1) addSegment(character, offset);
        if (characters[index + 1]) addSegment(character + characters[index + 1], offset);
        offset += character.length;
      }
      continue;
    }
    const subwords = run.split(run === run.toUpperCase() ? "_" : SUBWORD_BOUNDARY_PATTERN).filter(Boolean);
    if (subwords.length > 1) addSegment(run, runStart, normalizeWord(subwords.join("")));
    for (const subword of subwords) {
      offset = chunk.indexOf(subword, offset);
      const word = LANGUAGE_NAMES.get(subword.toLowerCase()) ?? normalizeWord(subword);
      if (word.length > 1 && !stopWords.has(word)) addSegment(subword, offset, word);
      offset += subword.length;
    }
  }
  return segments;
}

function getSegments(chunk) {
  if (segmentsByChunk.size > MAX_CACHED_CHUNK_COUNT) segmentsByChunk.clear();
  return segmentsByChunk.get(chunk) ?? segmentsByChunk.set(chunk, splitChunk(chunk)).get(chunk);
}

/** Return the term of `word`, or undefined. A form that no entry uses is looked up without its suffix. */
function findTerm(word) {
  const getTerm = (form) => termsByWord.get(form) ?? (postingsByTerm.has(form) ? form : undefined);
  let term = getTerm(word);
  for (let length = word.length - 1; !term && length >= MIN_STEM_LENGTH; length--) {
    if (!suffixes.has(word.slice(length))) continue;
    const stem = word.slice(0, length); // "queries", "queried" and "query" have the stem "queri"
    const stemVariants = [stem, stem + "e", word[length] === "y" ? stem + "i" : stem.replace(/y$/, "i"), stem.replace(/(.)\1$/, "$1")];
    term = stemVariants.map(getTerm).find(Boolean);
  }
  return term;
}

/** Return the terms that start with `prefix`. If there are none, return those of the words that do, as while typing. */
function findPrefixTerms(prefix) {
  const hasPrefix = (text) => text.startsWith(prefix);
  const terms = postingsByTerm.keys().filter(hasPrefix).toArray();
  return terms.length ? terms : [...new Set(termsByWord.keys().filter(hasPrefix).map((word) => termsByWord.get(word)))];
}

/** Add the scores of `terms`, which stand for one word, to `scores`. They count once, at the weight of the most frequent. */
function addTermScores(scores, terms) {
  const postingLists = terms.map((term) => postingsByTerm.get(term)).filter(Boolean).map((postings) => JSON.parse(`[${postings}]`));
  const minWeight = postingLists.reduce((weight, postings) => Math.min(weight, postings[0]), Infinity);
  const wordScores = new Float64Array(scores.length);
  for (const postings of postingLists) {
    const factor = minWeight / postings[0] / tables.scoreScale;
    for (let index = 1, number = 0; index < postings.length; index += 2) {
      number += postings[index];
      wordScores[number] = Math.max(wordScores[number], postings[index + 1] * factor);
    }
  }
  for (let number = 0; number < scores.length; number++) scores[number] += wordScores[number];
}

/** Return the `terms` of `query`, and its `scores` by entry number. Without a word to search for, `scores` is null. */
function scoreQuery(query, numberCount) {
  const words = new Set(query.normalize("NFKC").matchAll(CHUNK_PATTERN).flatMap(([chunk]) => getSegments(chunk).map(({ word }) => word)));
  const terms = new Set();
  const scores = words.size ? new Float64Array(numberCount) : null;
  for (const word of words) {
    const term = findTerm(word);
    // A lone short word is completed too, or the second keystroke of every search would empty the list.
    const isPrefix = word.length >= tables.minPrefixLength || (words.size === 1 && word < "\u0e00");
    const wordTerms = (term ? [term] : isPrefix ? findPrefixTerms(word) : []).filter((wordTerm) => !terms.has(wordTerm));
    addTermScores(scores, wordTerms);
    for (const wordTerm of wordTerms) terms.add(wordTerm);
  }
  return { terms, scores };
}

/** Yield the [start, end] offsets of the words of `text` that have one of `terms`, in order and without overlaps. */
function* findTermRanges(text, terms) {
  for (const { 0: chunk, index } of text.matchAll(CHUNK_PATTERN)) {
    const ranges = [];
    for (const { word, start, end } of getSegments(chunk)) {
      if (!terms.has(termsByWord.get(word) ?? word)) continue;
      if (ranges.at(-1)?.[1] >= index + start) ranges.at(-1)[1] = Math.max(ranges.at(-1)[1], index + end);
      else ranges.push([index + start, index + end]);
    }
    yield* ranges;
  }
}
