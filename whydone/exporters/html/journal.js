// The data model: entries, supersession and filtering. Nothing in this file renders.

const MAX_CHAIN_LENGTH = 25; // in each direction
const MAX_SNIPPET_SCAN_LENGTH = 20_000;
const HTML_ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
// The export omits empty lists. Listing every field also gives all entries one shape, which makes filtering much faster.
const ENTRY_DEFAULTS = {
  id: "", number: 0, date: "", task: "", status: "", statuses: [], recency: 0, pinned: false, branch: "", confirmed: "",
  summary: "", html: "", drift: "", needsVerification: false, tags: [], files: [], keywords: [], links: [], commits: [],
  followUps: [], supersedes: [], supersededBy: [], inForce: [], amends: [], amendedBy: [], guards: [], renamed: [],
  predecessors: [], successors: [], score: 0, plainText: null,
};
const VIEWS = {
  "": { label: "All entries", predicate: () => true },
  pinned: { label: "Pinned rules", predicate: (entry) => entry.pinned },
  "follow-ups": { label: "Open follow-ups", predicate: (entry) => entry.followUps.length > 0 },
  revised: {
    label: "Revised decisions",
    predicate: (entry) => entry.supersedes.length + entry.supersededBy.length + entry.amends.length + entry.amendedBy.length > 0,
  },
  guarded: { label: "With guard patterns", predicate: (entry) => entry.guards.length > 0 },
  verify: { label: "May be out of date", predicate: (entry) => entry.needsVerification },
};

const entries = JSON.parse(document.getElementById("entries").textContent) // newest first
  .map((fields) => Object.assign({ ...ENTRY_DEFAULTS, predecessors: [] }, fields));
const entriesById = new Map(entries.map((entry) => [entry.id, entry]));
const findEntries = (ids) => ids.map((id) => entriesById.get(id)).filter(Boolean);

for (const entry of entries) {
  entry.successors = findEntries(entry.supersededBy);
  for (const successor of entry.successors) successor.predecessors.push(entry);
}

const numberCount = (entries.at(-1)?.number ?? -1) + 1;
const findNumbersForPath = createPathFilter(entries);
const foldTag = (tag) => tag.toUpperCase().toLowerCase();
const tagsByFoldedTag = new Map([...new Set(entries.flatMap((entry) => entry.tags))].map((tag) => [foldTag(tag), tag]));
const entryMonths = [...new Set(entries.map((entry) => entry.date.slice(0, 7)))].filter((month) => /^\d{4}-\d\d$/.test(month)).sort();

// Supersession

/** Return `entry` and the entries reachable through the property `relation`, breadth first. Terminates on cycles. */
function findReachableEntries(entry, relation) {
  const visitedEntries = new Set([entry]);
  for (const visitedEntry of visitedEntries) for (const neighbor of visitedEntry[relation]) visitedEntries.add(neighbor);
  return [...visitedEntries];
}

/** Return the predecessors of `entry`, `entry` and its successors, oldest first. A truncated chain continues from its end entries. */
function getSupersessionChain(entry) {
  const [predecessors, successors] = ["predecessors", "successors"].map((relation) =>
    findReachableEntries(entry, relation).slice(0, MAX_CHAIN_LENGTH),
  );
  return [...new Set([...predecessors, ...successors])].sort((a, b) => b.number - a.number);
}

// Snippets

/** Return the text around the first of `terms` that occurs in the body of `entry`, or else its summary. */
function extractSnippet(entry, terms) {
  if (!terms.size || !findTermRanges(entry.summary.slice(0, 90), terms).next().done) return entry.summary;
  entry.plainText ??= entry.html
    .replace(/<h2 class="label">[^<]*|<[^>]*>/g, "")
    .slice(0, MAX_SNIPPET_SCAN_LENGTH)
    .replace(/&(?:amp|lt|gt|quot|#x27);/g, (entity) => HTML_ENTITIES[entity])
    .replace(/\s{2,}|\n/g, " ");
  const [matchOffset] = findTermRanges(entry.plainText, terms).next().value ?? [];
  if (matchOffset === undefined) return entry.summary;
  const startOffset = Math.max(matchOffset - 40, 0);
  const snippet = entry.plainText.slice(startOffset, matchOffset + 160);
  return startOffset ? "…" + snippet.replace(/^\S{0,20} /, "") : snippet;
}

// Filtering

/** Score `query` like `scoreQuery`. An entry id or a commit SHA selects its entries, as in `whydone show`. */
function scoreEntries(query) {
  const isSha = /^[0-9a-f]{7,64}$/.test(query);
  const namedEntries = isSha ? entries.filter(({ commits }) => commits.some((sha) => sha.startsWith(query))) : findEntries([query]);
  if (!namedEntries.length) return scoreQuery(query, numberCount);
  const scores = new Float64Array(numberCount);
  for (const { number } of namedEntries) scores[number] = 1;
  return { terms: new Set(), scores };
}

/**
 * Apply all filters, and return the `hits` by descending score. `getHitsWithout(filterName)` returns the entries that
 * match all other filters, for the counts beside that filter's options.
 */
function searchEntries({ q: query, tags, file, view, status, period }) {
  const { terms, scores } = scoreEntries(query.trim());
  const fileNumbers = file.trim() && findNumbersForPath(file);
  const candidates = entries.filter((entry) => {
    if (scores && !scores[entry.number]) return false;
    entry.score = scores ? (scores[entry.number] + entry.recency) * (entry.status === "superseded" ? tables.supersededFactor : 1) : 0;
    return tags.every((tag) => entry.tags.includes(tag));
  });
  const predicates = Object.entries({
    view: view && VIEWS[view].predicate,
    file: fileNumbers && ((entry) => fileNumbers.has(entry.number)),
    status: status && ((entry) => entry.statuses.includes(status)),
    period: period && ((entry) => entry.date.startsWith(period)),
  }).filter(([, predicate]) => predicate);
  const getHitsWithout = (filterName) =>
    predicates.reduce((hits, [name, predicate]) => (name === filterName ? hits : hits.filter(predicate)), candidates);
  return { terms, isRanked: Boolean(scores), getHitsWithout, hits: getHitsWithout().toSorted((a, b) => b.score - a.score) };
}

/** Map each key that `getKeys` returns to its number of `hits`, by descending count. */
function countBy(hits, getKeys) {
  const counts = new Map();
  for (const entry of hits) for (const key of getKeys(entry)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

/**
 * Return the timeline's periods, oldest first: every month of the journal, if there are at most `maxMonthCount`. Otherwise
 * return its years or, once `selectedPeriod` is set, the months of that year.
 */
function listPeriods(selectedPeriod, maxMonthCount) {
  if (entryMonths.length < 2) return [];
  let [firstIndex, lastIndex] = [entryMonths[0], entryMonths.at(-1)].map((month) => month.slice(0, 4) * 12 + (month.slice(5) - 1));
  if (lastIndex - firstIndex >= maxMonthCount) {
    if (!/^\d{4}/.test(selectedPeriod)) return [...new Set(entryMonths.map((month) => month.slice(0, 4)))];
    firstIndex = selectedPeriod.slice(0, 4) * 12;
    lastIndex = firstIndex + 11;
  }
  const monthCount = lastIndex - firstIndex + 1;
  const formatMonth = (monthIndex) => `${Math.floor(monthIndex / 12)}-${String((monthIndex % 12) + 1).padStart(2, "0")}`;
  return Array.from({ length: monthCount }, (_, offset) => formatMonth(firstIndex + offset));
}
