// Hold the UI state, mirror it in the URL (`#ID?q=words&tag=auth`), and handle mouse and keyboard events.

const ROW_BATCH_SIZE = 30; // further rows are rendered on scroll, so the cost of a keystroke is independent of the hit count
const DEBOUNCE_MILLISECONDS = 200;
const MAX_TIMELINE_MONTH_COUNT = matchMedia("(width < 720px)").matches ? 12 : 24;
const THEME_STORAGE_KEY = "whydone-theme";
const EMPTY_FILTERS = { q: "", tags: [], file: "", view: "", status: "", period: "" };

const pageTitle = document.title;

let state; // the filters, and the `id` of the selected entry ("" if none)
let searchResult; // the result of `searchEntries(state)`
let rows = []; // of the hits from `firstRowIndex` on
let firstRowIndex = 0;
let typingTarget = ""; // the state field that the last update typed into, if any
let urlBeforeFiltering;
let showsAllTags = false;
let urlUpdateTimer;
let filterRenderTimer;

const getElement = (id) => document.getElementById(id);
const getCurrentEntry = () => (state.id ? entriesById.get(state.id) : searchResult.hits[0]);
const getCurrentRow = () => rows[searchResult.hits.indexOf(getCurrentEntry()) - firstRowIndex];
const isFiltering = () => document.body.classList.contains("filtering");

// State and URL

function parseUrl() {
  const [id, ...querySegments] = location.hash.slice(1).split("?");
  const parameters = new URLSearchParams(`id=${id}&${querySegments.join("?")}`);
  const getParameter = (name) => parameters.get(name) ?? "";
  return {
    id: getParameter("id"),
    q: getParameter("q"),
    tags: [...new Set(parameters.getAll("tag").map((tag) => tagsByFoldedTag.get(foldTag(tag)) ?? tag))],
    file: getParameter("file"),
    view: Object.hasOwn(VIEWS, getParameter("view")) ? getParameter("view") : "",
    status: STATUS_LABELS.has(getParameter("status")) ? getParameter("status") : "",
    period: getParameter("period"),
  };
}

function buildUrl({ id, tags, ...filters }) {
  const parameters = [...Object.entries(filters).filter(([, value]) => value), ...tags.map((tag) => ["tag", tag])];
  return new URL(`#${encodeURIComponent(id)}${parameters.length ? "?" + new URLSearchParams(parameters) : ""}`, location).href;
}

/**
 * Apply `changes` to the state and push a history entry. Consecutive updates with one `typedField` (text input, j and k)
 * share a history entry, which is replaced after a delay, because browsers throttle URL updates.
 */
function updateState(changes, typedField = "") {
  clearTimeout(urlUpdateTimer);
  const previousUrl = buildUrl(state);
  const replaceUrl = () => history.replaceState(history.state, "", buildUrl(state));
  const sharesHistoryEntry = isFiltering() || (typedField && typedField === typingTarget);
  typingTarget = typedField;
  if (!sharesHistoryEntry) replaceUrl();
  renderState({ ...state, ...changes }, { isTyping: Boolean(typedField) });
  if (sharesHistoryEntry) urlUpdateTimer = setTimeout(replaceUrl, DEBOUNCE_MILLISECONDS);
  else if (buildUrl(state) !== previousUrl) history.pushState(null, "", buildUrl(state));
}

/** Render the state in the URL. If it names an entry, focus the reader, so that the paging keys scroll it. */
function loadUrl() {
  clearTimeout(urlUpdateTimer);
  typingTarget = "";
  setFiltersVisible(Boolean(history.state?.isFiltering));
  renderState(parseUrl());
  getCurrentRow()?.scrollIntoView({ block: "center" });
  if (state.id && !isFiltering()) getElement("reader").focus();
}

// Rendering

/** Store and render `nextState`. With `isTyping`, debounce the filter counts, which are slower to compute than the results. */
function renderState(nextState, { isTyping = false } = {}) {
  const filtersChanged = !state || buildUrl({ ...state, id: "" }) !== buildUrl({ ...nextState, id: "" });
  state = nextState;
  preserveFocus(() => {
    if (filtersChanged) {
      searchResult = searchEntries(state);
      clearTimeout(filterRenderTimer);
      if (isTyping) filterRenderTimer = setTimeout(preserveFocus, DEBOUNCE_MILLISECONDS, renderFilters);
      else renderFilters();
      renderResults();
    }
    renderReader();
  });
}

/** Call `render`. If it removes the focused element, focus its replacement, or else its container. */
function preserveFocus(render) {
  const focusedElement = document.activeElement;
  const container = focusedElement.parentElement?.closest("[id]");
  render();
  if (focusedElement.isConnected) return;
  const { filter, value } = focusedElement.dataset;
  const filterButtons = [...container.querySelectorAll("[data-filter]")];
  const replacement = filterButtons.find(({ dataset }) => dataset.filter === filter && dataset.value === value);
  (replacement ?? container).focus();
}

function renderFilters() {
  getElement("search").value = state.q;
  getElement("file").value = state.file;
  getElement("views").replaceChildren(...createViewOptions(state, searchResult));
  getElement("statuses").replaceChildren(...createStatusOptions(state, searchResult));
  getElement("tags").replaceChildren(...createTagOptions(state, searchResult, showsAllTags));
  getElement("files").replaceChildren(...createFileOptions(state, searchResult));
  getElement("active").replaceChildren(...createActiveFilterChips(state));
  const periods = listPeriods(state.period, MAX_TIMELINE_MONTH_COUNT);
  getElement("timeline").replaceChildren(...createTimelineBars(state, searchResult, periods));
  getElement("axis").replaceChildren(...createAxisLabels(periods));
}

function renderResults() {
  const list = getElement("list");
  getElement("count").textContent = formatResultCount(state, searchResult);
  getElement("hide-filters").textContent = `Show ${formatEntryCount(searchResult.hits.length)}`;
  getElement("scroller").scrollTop = 0;
  restartRows(0, ROW_BATCH_SIZE);
  if (!entries.length) {
    list.append(createEmptyState("No entries yet", "Log a decision with /log or whydone save."));
  } else if (!rows.length) {
    list.append(createEmptyState("No matching entries", createElement("button.button", { id: "clear" }, "Clear the search and filters")));
  }
}

/** Replace the rows with `rowCount` rows from the hit at `startIndex`. A button stands in for the hits before it. */
function restartRows(startIndex, rowCount) {
  firstRowIndex = startIndex;
  rows = [];
  getElement("list").replaceChildren();
  getElement("earlier-rows").hidden = !startIndex;
  getElement("earlier-rows").textContent = `${formatEntryCount(startIndex)} above`;
  renderRows(rowCount);
  observeSentinel();
}

/** Restart the observer, which otherwise would not report a sentinel that is still visible after the rows changed. */
function observeSentinel() {
  scrollObserver.disconnect();
  scrollObserver.observe(getElement("scroll-sentinel"));
}

function showEarlierRows() {
  const addedCount = Math.min(firstRowIndex, ROW_BATCH_SIZE);
  restartRows(firstRowIndex - addedCount, rows.length + addedCount);
  rows[addedCount - 1].focus();
  rows[addedCount - 1].scrollIntoView({ block: "center" });
}

/** Render the row of the current entry and the next one, without rendering all the rows before a distant one. */
function renderCurrentRow() {
  const hitIndex = searchResult.hits.indexOf(getCurrentEntry());
  const rowIndex = hitIndex - firstRowIndex;
  const isDistant = hitIndex >= 0 && (rowIndex < 0 || rowIndex > rows.length + ROW_BATCH_SIZE);
  if (isDistant) restartRows(Math.max(hitIndex - ROW_BATCH_SIZE, 0), 2 * ROW_BATCH_SIZE);
  else renderRows(rowIndex + 2);
}

/** Append rows until there are `rowCount`, and mark the row of the current entry. */
function renderRows(rowCount) {
  const list = getElement("list");
  const { hits, terms, isRanked } = searchResult;
  for (const entry of hits.slice(firstRowIndex + rows.length, firstRowIndex + Math.max(rowCount, 0))) {
    const heading = isRanked ? "Best matches first" : formatDate(entry.date.slice(0, 7), Infinity);
    if (list.lastChild?.firstChild.textContent !== heading) list.append(createElement("div", {}, createElement("h2.month", {}, heading)));
    rows.push(list.lastChild.appendChild(createRow(entry, state, terms)));
  }
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  list.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  getCurrentRow()?.setAttribute("aria-current", "true");
  (getCurrentRow() ?? rows[0])?.setAttribute("tabindex", "0");
}

function renderReader() {
  const entry = getCurrentEntry();
  const placeholder =
    state.id && createEmptyState(`${state.id} is not in this export`, createElement("button.button", { id: "back" }, "Show the entries"));
  getElement("reader").replaceChildren(entry ? createArticle(entry, state, searchResult.terms) : placeholder);
  getElement("reader").scrollTop = 0;
  document.body.classList.toggle("reading", Boolean(state.id));
  document.title = state.id && entry ? `${entry.task} · ${pageTitle}` : pageTitle;
  renderCurrentRow();
}

// Actions

function toggleFilter(name, value) {
  const tags = state.tags.includes(value) ? state.tags.filter((tag) => tag !== value) : [...state.tags, value];
  // Deselecting a month returns to its year, if the timeline was opened from there.
  const clearedValue = name === "period" && value.length > 4 && listPeriods("", MAX_TIMELINE_MONTH_COUNT)[0]?.length === 4 ? value.slice(0, 4) : "";
  updateState({ id: "", [name]: name === "tags" ? tags : state[name] === value ? clearedValue : value });
}

function clearFilters() {
  updateState({ ...EMPTY_FILTERS, id: "" });
}

function moveSelection(offset) {
  const index = searchResult.hits.indexOf(getCurrentEntry()) + offset;
  if (!searchResult.hits[index]) return;
  updateState({ id: searchResult.hits[index].id }, "id");
  getCurrentRow().scrollIntoView({ block: "nearest" });
  if (document.activeElement !== getElement("search")) getCurrentRow().focus();
}

function openEntry(entry) {
  if (!entry) return;
  updateState({ id: entry.id });
  getElement("reader").focus();
}

function returnToList() {
  const currentRow = getCurrentRow();
  const isListHidden = getComputedStyle(getElement("results")).visibility === "hidden";
  if (isListHidden || !getCurrentEntry()) updateState({ id: "" });
  (currentRow ?? rows[0])?.focus();
}

function setFiltersVisible(isVisible) {
  document.body.classList.toggle("filtering", isVisible);
  getElement("show-filters").ariaExpanded = isVisible;
}

/** Show the filter panel of a narrow window. It has its own history entry, so that Back closes it. */
function showFilters() {
  clearTimeout(urlUpdateTimer);
  urlBeforeFiltering = buildUrl(state);
  history.replaceState(null, "", urlBeforeFiltering);
  history.pushState({ isFiltering: true }, "", urlBeforeFiltering);
  setFiltersVisible(true);
}

function hideFilters() {
  clearTimeout(urlUpdateTimer);
  setFiltersVisible(false);
  if (buildUrl(state) === urlBeforeFiltering) history.back();
  else history.replaceState(null, "", buildUrl(state));
  getElement("show-filters").focus();
}

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  tryAccessStorage((storage) => storage.setItem(THEME_STORAGE_KEY, root.dataset.theme));
}

function tryAccessStorage(callback) {
  try {
    return callback(localStorage);
  } catch {
    return null; // a sandboxed preview has no localStorage, so the theme is not persisted
  }
}

async function copyLink(button) {
  const url = buildUrl({ ...state, id: getCurrentEntry().id });
  try {
    await navigator.clipboard.writeText(url);
    button.textContent = "Copied";
  } catch {
    prompt("Copy this link", url); // the Clipboard API is unavailable over plain HTTP
  }
}

// Event handlers

const BUTTON_HANDLERS = {
  "all-tags": () => {
    showsAllTags = true;
    renderFilters();
    getElement("tags").children[MAX_VISIBLE_TAG_COUNT].focus();
  },
  back: returnToList,
  clear: clearFilters,
  "copy-link": copyLink,
  "earlier-rows": showEarlierRows,
  "hide-filters": hideFilters,
  "show-filters": () => (isFiltering() ? hideFilters() : showFilters()),
  "show-keys": () => getElement("keys").showModal(),
  skip: () => openEntry(getCurrentEntry()),
  theme: toggleTheme,
};

const KEY_HANDLERS = {
  "/": () => {
    if (!getElement("search").offsetParent) returnToList();
    getElement("search").select();
    getElement("search").focus();
  },
  "?": BUTTON_HANDLERS["show-keys"],
  j: () => moveSelection(1),
  k: () => moveSelection(-1),
  f: () => toggleFilter("view", "follow-ups"),
  t: toggleTheme,
  Escape: (target) => {
    if (target.matches("input") && target.value) {
      target.value = "";
      updateState({ id: "", [target.id === "search" ? "q" : "file"]: "" });
    } else if (isFiltering()) hideFilters();
    else if (target.matches("input")) returnToList();
    else if (getElement("reader").contains(document.activeElement)) returnToList();
    else clearFilters();
  },
};

// Only for the search input and the list: elsewhere the arrow keys scroll, and Enter activates the focused element.
const LIST_KEY_HANDLERS = {
  ArrowDown: KEY_HANDLERS.j,
  ArrowUp: KEY_HANDLERS.k,
  Enter: (target) => openEntry(entriesById.get(target.dataset.entry) ?? getCurrentEntry()),
};

document.addEventListener("click", (event) => {
  const target = event.target.closest("button, [data-entry]");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.dataset.filter) toggleFilter(target.dataset.filter, target.dataset.value);
  else if (target.dataset.entry) {
    event.preventDefault();
    updateState({ id: target.dataset.entry });
    getCurrentRow()?.scrollIntoView({ block: "nearest" });
    if (getComputedStyle(target).visibility !== "visible") getElement("reader").focus();
  } else BUTTON_HANDLERS[target.id]?.(target);
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || getElement("keys").open) return;
  const isTextInput = target.matches("input") && key !== "Escape";
  const handler = (target.matches("#search, .row, body") && LIST_KEY_HANDLERS[key]) || (!isTextInput && KEY_HANDLERS[key]);
  if (!handler) return;
  event.preventDefault();
  handler(target);
});

getElement("search").addEventListener("input", ({ target }) => updateState({ id: "", q: target.value }, "q"));
getElement("file").addEventListener("input", ({ target }) => updateState({ id: "", file: target.value }, "file"));

addEventListener("popstate", loadUrl);

// Initialization

document.documentElement.dataset.theme = tryAccessStorage((storage) => storage.getItem(THEME_STORAGE_KEY)) ?? "";
const scrollObserver = new IntersectionObserver(
  (records) => {
    if (!records.at(-1).isIntersecting || firstRowIndex + rows.length >= searchResult.hits.length) return;
    renderRows(rows.length + ROW_BATCH_SIZE);
    observeSentinel();
  },
  { root: getElement("scroller"), rootMargin: "600px" },
);
loadUrl();
