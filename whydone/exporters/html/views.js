// Build DOM elements from entries. Text is inserted as text nodes, except `entry.html`, which is escaped at export
// time. A filter button declares its action in `data-filter` and `data-value`, and app.js handles the click.

const STATUS_LABELS = new Map([["done", "Done"], ["wip", "In progress"], ["blocked", "Blocked"], ["superseded", "Superseded"]]);
const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const NUMBER_FORMAT = new Intl.NumberFormat("en");
const MAX_VISIBLE_TAG_COUNT = 14;
const MAX_VISIBLE_FILE_COUNT = 8;
const MAX_AXIS_LABEL_COUNT = 12;
const MAX_HIGHLIGHT_COUNT = 200; // a frequent term could otherwise create thousands of elements in a long entry

// Text

const formatCount = (count, noun, plural = noun + "s") => `${NUMBER_FORMAT.format(count)} ${count === 1 ? noun : plural}`;
const formatEntryCount = (count) => formatCount(count, "entry", "entries");

/** Format `date` (YYYY, YYYY-MM or YYYY-MM-DD) without a `Date` object, so that the time zone cannot shift it. */
function formatDate(date, monthNameLength = 3) {
  const [year, month, day] = date.split("-");
  const monthName = MONTH_NAMES[month - 1]?.slice(0, monthNameLength);
  return monthName ? `${Number(day) || ""} ${monthName} ${year}`.trim() : date;
}

// Elements

/** Create an element from a `selector` such as "a.row". False `attributes` and falsy `children` are omitted. */
function createElement(selector, attributes, ...children) {
  const [tagName, ...classNames] = selector.split(".");
  const element = document.createElement(tagName);
  if (classNames.length) element.className = classNames.join(" ");
  for (const [name, value] of Object.entries(attributes)) if (value !== false) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const createTime = (date) => createElement("time", { datetime: date }, formatDate(date));
const createStatusDot = (status) => createElement(STATUS_LABELS.has(status) ? "span.dot." + status : "span.dot", {});
const createStatusBadge = (status) => STATUS_LABELS.has(status) && createElement("span.badge." + status, {}, STATUS_LABELS.get(status));
const createCountLabel = (count) => createElement("span.number", {}, NUMBER_FORMAT.format(count));
const createEmptyState = (heading, ...hint) => createElement("p.empty", {}, createElement("strong", {}, heading), hint);

const createBadge = (className, label) => createElement("span.badge." + className, {}, label);
const createCode = (text) => createElement("code", {}, text);

/** Return the nodes of a one-line `text`, with its backtick spans as code. */
const createInlineNodes = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? createCode(part) : part));

const createEntryLink = (entry, selector, ...children) =>
  createElement(selector, { href: "#" + encodeURIComponent(entry.id), "data-entry": entry.id }, ...children);

const createFilterButton = (classSelector, filterName, value, isPressed, ...children) =>
  createElement("button" + classSelector, { "data-filter": filterName, "data-value": value, "aria-pressed": String(isPressed) }, ...children);

/** Wrap the occurrences of `terms` under `root` in `<mark>`, and return `root`. */
function highlightTerms(root, terms) {
  if (!terms.size) return root;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const textNodes = [];
  while (walker.nextNode()) textNodes.push(walker.currentNode);
  let remainingCount = MAX_HIGHLIGHT_COUNT;
  for (const node of textNodes) {
    const ranges = findTermRanges(node.data, terms).take(remainingCount).toArray();
    remainingCount -= ranges.length;
    for (const [start, end] of ranges.reverse()) {
      const matchNode = node.splitText(start);
      matchNode.splitText(end - start);
      matchNode.replaceWith(createElement("mark", {}, matchNode.data));
    }
  }
  return root;
}

// Filters

const countOpenFollowUps = (hits) => hits.reduce((count, entry) => count + entry.followUps.length, 0);

function createViewOptions(state, searchResult) {
  const hits = searchResult.getHitsWithout("view");
  const isUsed = ([view, { predicate }]) => ["", "follow-ups", state.view].includes(view) || entries.some(predicate);
  return Object.entries(VIEWS).filter(isUsed).map(([view, { label, predicate }]) => {
    const count = view === "follow-ups" ? countOpenFollowUps(hits) : hits.filter(predicate).length;
    return createFilterButton(".option", "view", view, state.view === view, createElement("span.name", {}, label), createCountLabel(count));
  });
}

function createStatusOptions(state, searchResult) {
  const counts = countBy(searchResult.getHitsWithout("status"), (entry) => entry.statuses);
  return [...STATUS_LABELS].map(([status, label]) =>
    createFilterButton(".option", "status", status, state.status === status,
      createStatusDot(status),
      createElement("span.name", {}, label),
      createCountLabel(counts.get(status) ?? 0),
    ),
  );
}

function createTagOptions(state, searchResult, showsAllTags) {
  const counts = countBy(searchResult.hits, (entry) => entry.tags);
  const tags = [...new Set([...state.tags, ...counts.keys()])];
  const visibleTags = showsAllTags ? tags : tags.slice(0, MAX_VISIBLE_TAG_COUNT);
  const hiddenTagCount = tags.length - visibleTags.length;
  const chips = visibleTags.map((tag) =>
    createFilterButton(".chip", "tags", tag, state.tags.includes(tag), tag, createCountLabel(counts.get(tag) ?? 0)),
  );
  if (hiddenTagCount) chips.push(createElement("button.chip", { id: "all-tags" }, `${hiddenTagCount} more…`));
  return chips;
}

/** Suggest the most frequent paths that contain the typed text, each with the count that selecting it gives. */
function createFileOptions(state, searchResult) {
  const hits = searchResult.getHitsWithout("file");
  const typedPath = normalizePath(state.file);
  const isSuggested = (path) => path.toLowerCase().includes(typedPath.toLowerCase()) || matchesPattern(typedPath, path);
  const listCurrentPaths = ({ files, renamed }) => (renamed.length ? files.map((path) => new Map(renamed).get(path) ?? path) : files);
  const paths = countBy(hits, listCurrentPaths).keys().filter(isSuggested).take(MAX_VISIBLE_FILE_COUNT).toArray();
  const isHit = new Uint8Array(numberCount);
  for (const entry of hits) isHit[entry.number] = 1;
  const counts = paths.map((path) => [path, findNumbersForPath(path).values().reduce((count, number) => count + isHit[number], 0)]);
  return counts.sort((a, b) => b[1] - a[1]).map(([path, count]) => {
    const baseNameOffset = path.lastIndexOf("/", path.length - 2) + 1;
    const label = createElement("span.name", { title: path },
      createElement("span.directory", {}, path.slice(0, baseNameOffset)),
      createElement("span", {}, path.slice(baseNameOffset)),
    );
    return createFilterButton(".option", "file", path, state.file === path, label, createCountLabel(count));
  });
}

function createActiveFilterChips({ view, status, tags, file, period }) {
  const createChip = (filterName, value, label) => value && createFilterButton(".chip", filterName, value, true, label, " ×");
  return [
    createChip("view", view, VIEWS[view].label),
    createChip("status", status, STATUS_LABELS.get(status)),
    ...tags.map((tag) => createChip("tags", tag, tag)),
    createChip("file", file, file),
    createChip("period", period, formatDate(period)),
  ].filter(Boolean);
}

function createTimelineBars(state, searchResult, timelinePeriods) {
  const counts = countBy(searchResult.getHitsWithout("period"), (entry) => [entry.date.slice(0, timelinePeriods[0]?.length)]);
  const maxCount = Math.max(1, ...timelinePeriods.map((period) => counts.get(period) ?? 0));
  return timelinePeriods.map((period) => {
    const count = counts.get(period) ?? 0;
    const bar = createElement("span", {});
    bar.style.height = `${(100 * count) / maxCount}%`;
    const button = createFilterButton("", "period", period, state.period === period, bar);
    button.title = button.ariaLabel = `${formatDate(period)}: ${formatEntryCount(count)}`;
    button.disabled = !count;
    return button;
  });
}

/** Label every bar, or every few if there are many. The first labelled month of a year also has the year. */
function createAxisLabels(timelinePeriods) {
  const step = Math.ceil(timelinePeriods.length / MAX_AXIS_LABEL_COUNT);
  return timelinePeriods.map((period, index) => {
    const year = period.slice(0, 4);
    const isNewYear = period !== year && !timelinePeriods[index - step]?.startsWith(year);
    const label = [formatDate(period).split(" ")[0], isNewYear && "\n" + year];
    return createElement("span", {}, index % step ? [] : label);
  });
}

// Result list

function formatResultCount(state, { hits }) {
  if (state.view === "follow-ups") return `${formatCount(countOpenFollowUps(hits), "follow-up")} in ${formatEntryCount(hits.length)}`;
  const totalText = formatEntryCount(entries.length);
  return hits.length === entries.length ? totalText : `${NUMBER_FORMAT.format(hits.length)} of ${totalText}`;
}

function createRow(entry, state, terms) {
  const { status, followUps } = entry;
  const listsFollowUps = state.view === "follow-ups";
  const createFollowUp = (text) =>
    createElement("span.follow-up", {}, createElement("span.checkbox", {}), createElement("span", { dir: "auto" }, text));
  const textElements = [
    createElement("span.task", { dir: "auto" }, createInlineNodes(entry.task)),
    ...(listsFollowUps ? followUps.map(createFollowUp) : [createElement("span.snippet", { dir: "auto" }, extractSnippet(entry, terms))]),
  ];
  const metadata = createElement("span.metadata", {},
    createTime(entry.date),
    status !== "done" && createStatusBadge(status),
    createStateBadges(entry),
    !listsFollowUps && followUps.length && createBadge("follow-ups", formatCount(followUps.length, "follow-up")),
    createElement("span.tags", {}, entry.tags.join(" · ")),
  );
  const row = createEntryLink(entry, "a.row", createStatusDot(status), textElements.map((element) => highlightTerms(element, terms)), metadata);
  row.tabIndex = -1; // Tab stops only at the current row, and the arrow keys move it
  return row;
}

function createStateBadges({ pinned, amendedBy, needsVerification, status }) {
  return [
    pinned && createBadge("pinned", "Pinned"),
    amendedBy.length && status !== "superseded" && createBadge("amended", "Amended"),
    needsVerification && createBadge("gotchas", "Verify"),
  ];
}

// Reader pane

function createArticle(entry, state, terms) {
  const body = createElement("div.prose", {});
  body.innerHTML = entry.html;
  return createElement("article.entry", {},
    createElement("button.back", { id: "back" }, "← Entries"),
    createElement("div.metadata", {},
      createStatusBadge(entry.status),
      createStateBadges(entry),
      createTime(entry.date),
      entry.confirmed && createElement("span", {}, `· confirmed ${formatDate(entry.confirmed)}`),
      createElement("button.button", { id: "copy-link" }, "Copy link"),
    ),
    highlightTerms(createElement("h2", { dir: "auto" }, createInlineNodes(entry.task)), terms),
    createElement("div.chips", {}, entry.tags.map((tag) => createFilterButton(".chip", "tags", tag, state.tags.includes(tag), tag))),
    createNotices(entry),
    highlightTerms(body, terms),
    createGuardList(entry),
    createChainNavigation(entry),
    createDetailList(entry, state),
  );
}

const createTaskLink = (entry) => createEntryLink(entry, "a", createInlineNodes(entry.task));

/** Create a notice that has `label` and a link for each of `ids`. */
function createRelationNotice(className, label, ids) {
  const listItems = ids.map((id) => createElement("li", {}, entriesById.has(id) ? createTaskLink(entriesById.get(id)) : `${id} (not in this export)`));
  return createElement("div.notice." + className, {}, label, createElement("ul", {}, listItems));
}

function createNotices({ status, inForce, supersededBy, amendedBy, amends, needsVerification, drift }) {
  if (status === "superseded") {
    return inForce.length ? createRelationNotice("gotchas", "Superseded. In force:", inForce) : createRelationNotice("gotchas", "Superseded by:", supersededBy);
  }
  return [
    amendedBy.length && createRelationNotice("amended", "Changed in part by:", amendedBy),
    amends.length && createRelationNotice("amended", "Changes part of:", amends),
    needsVerification && createElement("p.notice.gotchas", {}, `May be out of date: ${drift.replace(/: verify first$/, "")}.`),
  ];
}

function createGuardList({ guards }) {
  if (!guards.length) return false;
  const rows = guards.flatMap(({ name, patterns }) => {
    const formatScope = ([, isPackage, paths]) => (isPackage ? "as a dependency" : "as code") + (paths.length ? ` in ${paths.join(", ")}` : "");
    const lines = [...Map.groupBy(patterns, formatScope)].map(([scope, group]) =>
      createElement("p", {}, group.flatMap(([text]) => [createCode(text), " "]), scope),
    );
    return [createElement("dt", {}, createInlineNodes(name)), createElement("dd", {}, lines)];
  });
  return createElement("section.guards.alternatives", {}, createElement("h3.label", {}, "Guard patterns"), createElement("dl", {}, rows));
}

/** List the chain by date. A line joins an entry only to its direct successor, and any other relation is stated in text. */
function createChainNavigation(entry) {
  const chain = getSupersessionChain(entry);
  const listItems = chain.map((chainEntry, index) => {
    const predecessors = chainEntry.predecessors.filter((predecessor) => chain.includes(predecessor));
    const isBranch = predecessors.some((predecessor) => predecessor !== chain[index - 1]);
    const link = createEntryLink(chainEntry, "a",
      createStatusDot(chainEntry.status),
      createElement("span", {},
        createInlineNodes(chainEntry.task),
        isBranch && createElement("small", {}, "Replaces ", createInlineNodes(predecessors.map(({ task }) => task).join("; "))),
      ),
      createTime(chainEntry.date),
    );
    if (chainEntry === entry) link.setAttribute("aria-current", "step");
    return createElement(chainEntry.successors.includes(chain[index + 1]) ? "li.joined" : "li", {}, link);
  });
  if (listItems.length < 2) return false;
  return createElement("nav.chain", {}, createElement("h3.label", {}, "How this decision changed"), createElement("ol", {}, listItems));
}

function createDetailList(entry, state) {
  const createText = (text) => createElement("span", {}, text);
  const createLink = (target) => {
    if (entriesById.has(target)) return createEntryLink(entriesById.get(target), "a", target);
    if (!/^https?:\/\//i.test(target)) return createText(target);
    return createElement("a", { href: target, target: "_blank", rel: "noreferrer" }, target);
  };
  const fields = {
    Files: entry.files.map((path) => createFilterButton("", "file", path, state.file === path, path)),
    Drift: entry.drift ? [createText(entry.drift)] : [],
    Keywords: entry.keywords.map(createText),
    Links: entry.links.map(createLink),
    // The chain lists the others. An entry that is not done only proposes to supersede.
    [entry.statuses.includes("wip") || entry.statuses.includes("blocked") ? "Would supersede" : "Supersedes"]: entry.supersedes
      .filter((id) => !entry.predecessors.includes(entriesById.get(id)))
      .map(createLink),
    Commits: entry.commits.map((sha) => createElement("span", { title: sha }, sha.slice(0, 10))),
    Branch: entry.branch ? [createText(entry.branch)] : [],
    Id: [createText(entry.id)],
  };
  const nonEmptyFields = Object.entries(fields).filter(([, values]) => values.length);
  return createElement("dl.details", {},
    nonEmptyFields.flatMap(([name, values]) => [createElement("dt", {}, name), createElement("dd", {}, values)]),
  );
}
