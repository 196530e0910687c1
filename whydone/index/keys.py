"""Extract the keys that an entry is indexed under: its terms and its labels."""

from collections import Counter
from itertools import filterfalse

from whydone.index.schema import HEADER_WEIGHT_SCALE, Label, build_label_key
from whydone.index.tokenizer import tokenize_text
from whydone.journal.entry import Entry
from whydone.journal.file_patterns import is_glob, normalize_path
from whydone.journal.sections import HEADINGS, parse_open_follow_ups
lazy from whydone.guard.patterns import extract_patterns

# The weight of one occurrence in each header field. One in the body has weight 1.
_TASK_WEIGHT = 1.5
_TAG_WEIGHT = 1
_KEYWORD_WEIGHT = 2
_PATH_WEIGHT = 2
_TYPICAL_PATH_TERM_COUNT = 10


def extract_terms(entry: Entry) -> set[str]:
    return {*terms for terms in extract_term_weights(entry)}


def extract_term_weights(entry: Entry) -> tuple[dict[str, int], dict[str, int]]:
    """Return each term's weight in the header (task, tags, keywords, paths), and its count in the body."""
    header_weights: dict[str, int] = {}
    path_terms = tokenize_text(" ".join(entry.files))
    normalized_path_weight = _PATH_WEIGHT / (0.5 + 0.5 * len(path_terms) / _TYPICAL_PATH_TERM_COUNT)
    for weight, terms in (
        (_TASK_WEIGHT, tokenize_text(entry.task)),
        (_TAG_WEIGHT, tokenize_text(" ".join(entry.tags))),
        (_KEYWORD_WEIGHT, list(dict.fromkeys(tokenize_text(" ".join(entry.keywords))))),
        (normalized_path_weight, path_terms),
    ):
        scaled_weight = max(round(HEADER_WEIGHT_SCALE * weight), 1)
        for term in terms:
            header_weights[term] = header_weights.get(term, 0) + scaled_weight
    body = entry.body
    for heading in HEADINGS.values():  # otherwise "risk" and "decision" would match every entry
        body = body.replace("## " + heading, "")
    return header_weights, Counter(tokenize_text(body.replace("**Decision:**", "")))


def _find_mentioned_paths(body: str) -> list[str]:
    """Return the words of `body` that look like paths. Whether they exist is known only when one is looked up."""
    words = (
        word for word in filterfalse(str.isidentifier, body.split()) if "/" in word or "`" in word or "." in word[:-1]
    )
    paths = (word.lstrip("`'\"(*").partition("`")[0].partition(":")[0].rstrip("'\"),;.*") for word in words)
    return [path.removeprefix("./") for path in paths if "/" in path or "." in path or path.endswith("file")]


def extract_label_keys(entry: Entry) -> list[str]:
    labels: list[tuple[str, str | int]] = [(Label.STATUS, entry.status)]
    labels += [(Label.TAG, tag) for tag in entry.tags]
    labels += [(Label.SUPERSEDES, entry_id) for entry_id in entry.supersedes if entry_id != entry.id]
    labels += [(Label.AMENDS, entry_id) for entry_id in entry.amends if entry_id != entry.id]
    for _, patterns in extract_patterns(entry) if "lternative" in entry.body or "LTERNATIVE" in entry.body else ():
        labels += [(Label.PATTERN, " ".join(words) + " ") for pattern in patterns for words in pattern.required_words]
    for path in map(normalize_path, entry.files):
        labels += (Label.FILE, path), (Label.DIRECTORY, path.rpartition("/")[0])
        if is_glob(path):
            labels.append((Label.GLOB, path))
    for commit in entry.commits:
        labels.append((Label.COMMIT, commit.sha))
        labels.append((Label.AUTHOR_TIME, commit.author_time) if commit.author_time else (Label.UNDATED, commit.sha))
        if commit.patch_id:
            labels.append((Label.PATCH_ID, commit.patch_id))
    labels += [(Label.BLOB, blob_id) for blob_id in entry.blobs]
    if entry.id in entry.supersedes:
        labels.append((Label.SUPERSEDES_ITSELF, ""))
    if entry.pinned:
        labels.append((Label.PINNED, ""))
    if entry.source == "git":
        labels.append((Label.FROM_COMMIT, ""))
    else:  # a commit's own list of files is complete
        labels += [(Label.MENTION, path) for path in _find_mentioned_paths(entry.body)]
    if entry.origin:
        labels.append((Label.ORIGIN, entry.origin))
    if parse_open_follow_ups(entry.body):
        labels.append((Label.OPEN_FOLLOW_UPS, ""))
    return [build_label_key(label, value) for label, value in labels]
