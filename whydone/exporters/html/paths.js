// The file filter. A typed glob cannot be computed in advance, so `matchesPattern` mirrors journal/file_patterns.py.
// Whatever depends on git or on the working tree comes from page_index.py.

const indirectNumbersByPath = new Map(tables.indirectMatches);
const literalPaths = new Set(tables.literalPaths);
const tokensBySegment = new Map();

const isGlob = (path) => /[*?[]/.test(path) && !literalPaths.has(path);
const isWithin = (path, directory) => path.startsWith(directory) && (path.length === directory.length || path[directory.length] === "/");

/** Return `path` without line numbers, backslashes, and empty, `.` and `..` segments. The project root is ".". */
function normalizePath(path) {
  const names = [];
  for (const name of path.trim().normalize("NFC").replace(/(?::\d+(?:-\d+)?){1,2}$/, "").split(/[/\\]/)) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return names.join("/") || (path.trim() && ".");
}

/** Split the glob `segment` into "*" and predicates of one character. */
function tokenizeSegment(segment) {
  return [...segment.matchAll(/\[(!?)(\]?[^\]]*)\]|./gsu)].map(([token, negation, members]) => {
    if (members === undefined) return token === "*" ? token : (character) => token === "?" || character === token;
    const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)];
    return (character) => ranges.some(([, first, last = first]) => first <= character && character <= last) !== Boolean(negation);
  });
}

/** Return the numbers of leading `items` that `tokens` can match. A regular expression could backtrack exponentially. */
function findMatchLengths(tokens, items, wildcard, matchesItem) {
  let lengths = [0]; // ascending
  for (const token of tokens) {
    const nextLengths = [];
    if (token === wildcard) for (let length = lengths[0]; length <= items.length; length++) nextLengths.push(length);
    else for (const length of lengths) if (length < items.length && matchesItem(token, items[length])) nextLengths.push(length + 1);
    lengths = nextLengths;
    if (!lengths.length) break;
  }
  return lengths;
}

function matchesSegment(segment, name) {
  if (name === segment || segment === "*") return true; // a directory can be named `[id]`
  // Compare the literal ends first, which rejects most names at a fraction of the cost.
  if (!tokensBySegment.has(segment)) {
    const literals = segment.split(/[*?[\]]/);
    tokensBySegment.set(segment, literals.length > 1 && { prefix: literals[0], suffix: literals.at(-1), tokens: tokenizeSegment(segment) });
  }
  const { prefix, suffix, tokens } = tokensBySegment.get(segment);
  if (!tokens || !name.startsWith(prefix) || !name.endsWith(suffix)) return false;
  const characters = [...name];
  return findMatchLengths(tokens, characters, "*", (matches, character) => matches(character)).at(-1) === characters.length;
}

/** Return whether `pattern` matches `path` or one of its parent directories. A glob without a slash matches at any depth. */
function matchesPattern(pattern, path) {
  if (pattern === "." || isWithin(path, pattern)) return true;
  if (!isGlob(pattern)) return false;
  return findMatchLengths(pattern.includes("/") ? pattern.split("/") : ["**", pattern], path.split("/"), "**", matchesSegment).length > 0;
}

/** Return a function from a typed path to the numbers of those `entries` that `whydone list --file` lists for it. */
function createPathFilter(entries) {
  const numbersByListedPath = new Map();
  for (const { files, number } of entries) {
    for (const path of files) (numbersByListedPath.get(path) ?? numbersByListedPath.set(path, []).get(path)).push(number);
  }
  const listedPaths = [...numbersByListedPath.keys()];
  const listedGlobs = listedPaths.filter(isGlob);
  return (typedPath) => {
    const path = normalizePath(typedPath);
    const isPattern = path === "." || isGlob(path);
    const matchingPaths = [
      ...path.matchAll(/\//g).map(({ index }) => path.slice(0, index)),
      ...listedGlobs.filter((glob) => matchesPattern(glob, path)),
      ...listedPaths.filter((listedPath) => (isPattern ? matchesPattern(path, listedPath) : isWithin(listedPath, path))),
    ];
    const numbers = new Set(indirectNumbersByPath.get(path));
    for (const matchingPath of matchingPaths) for (const number of numbersByListedPath.get(matchingPath) ?? []) numbers.add(number);
    return numbers;
  };
}
