"""The two baseline ranking formulas. They share no code with whydone."""

import math
import re
from collections import Counter, defaultdict
from posixpath import basename, dirname

import Stemmer

from benchmarks.quality.datasets import DatasetEntry

_STOP_WORDS = frozenset(
    "a an and are as at be but by for from if in into is it of on or that the this to was we when with".split()  # noqa: SIM905
)
_stem_words = Stemmer.Stemmer("porter").stemWords


class Baseline:
    recency_weight: float

    def __init__(self, entries: list[DatasetEntry]) -> None:
        self.entries = sorted(entries, key=lambda entry: (entry.date, entry.id))

    def compute_scores(self, text: str, files: list[str]) -> dict[int, float]:
        """Map indexes of `self.entries` to scores, excluding the recency bonus."""
        raise NotImplementedError

    def rank_entries(self, text: str, files: list[str]) -> list[str]:
        """Return the ids of the entries that match `text` or `files`, by descending score."""
        recency_step = self.recency_weight / max(len(self.entries) - 1, 1)
        scores = self.compute_scores(text, files)
        ranking = sorted((score + recency_step * index, index) for index, score in scores.items() if score > 0)
        return [self.entries[index].id for _, index in reversed(ranking)]


class NodeFormula(Baseline):
    """The Node whydone's weighted word and file overlap, reconstructed from its description and measured results."""

    recency_weight = 1.0

    def __init__(self, entries: list[DatasetEntry]) -> None:
        super().__init__(entries)
        self.fields = [
            (entry.task.lower(), entry.body.lower(), set(entry.files), set(map(dirname, entry.files)))
            for entry in self.entries
        ]

    def compute_scores(self, text: str, files: list[str]) -> dict[int, float]:
        words = set(_split_words(text))
        directory_by_path = {path: dirname(path) for path in files}
        scores = {}
        for index, (task, body, paths, directories) in enumerate(self.fields):
            word_score = sum(1 if word in task else 0.5 * (word in body) for word in words)
            file_score = sum(1 if path in paths else 0.5 * (directory_by_path[path] in directories) for path in files)
            scores[index] = 3 * file_score / max(len(files), 1) + 2 * word_score / max(len(words), 1)
        return scores


class ReferenceFormula(Baseline):
    """BM25F over Porter stems, plus file and directory overlap weighted by IDF."""

    recency_weight = 0.5

    def __init__(self, entries: list[DatasetEntry]) -> None:
        super().__init__(entries)
        self.term_frequencies: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._add_field(2, [entry.task for entry in self.entries])
        self._add_field(2, [" ".join(entry.tags) for entry in self.entries])
        self._add_field(2, [" ".join(entry.files) for entry in self.entries])
        self._add_field(1, [entry.body for entry in self.entries])
        self.indexes_by_path: dict[str, set[int]] = defaultdict(set)
        self.indexes_by_directory: dict[str, set[int]] = defaultdict(set)
        for index, entry in enumerate(self.entries):
            for path in entry.files:
                self.indexes_by_path[path].add(index)
                self.indexes_by_directory[dirname(path)].add(index)

    def compute_scores(self, text: str, files: list[str]) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        self._add_term_scores(scores, text, 1)
        if files:
            file_weight = len(files) ** -0.75
            self._add_term_scores(scores, " ".join(map(basename, files)), 0.2 * file_weight)
            directories = dict.fromkeys(map(dirname, files))
            overlaps = [(0.75, self.indexes_by_path[path]) for path in files]
            overlaps += [(0.1, self.indexes_by_directory[directory]) for directory in directories]
            for weight, indexes in overlaps:
                for index in indexes:
                    scores[index] += weight * file_weight * self._compute_idf(len(indexes))
        return scores

    def _add_field(self, weight: float, texts: list[str]) -> None:
        term_lists = [_tokenize_text(text) for text in texts]
        mean_length = sum(map(len, term_lists)) / len(term_lists)
        for index, terms in enumerate(term_lists):
            for term, term_count in Counter(terms).items():
                self.term_frequencies[term][index] += weight * term_count / (0.25 + 0.75 * len(terms) / mean_length)

    def _add_term_scores(self, scores: dict[int, float], text: str, weight: float) -> None:
        for term in dict.fromkeys(_tokenize_text(text)):
            frequencies = self.term_frequencies[term]
            idf = self._compute_idf(len(frequencies))
            for index, frequency in frequencies.items():
                scores[index] += weight * idf * frequency / (1.2 + frequency)

    def _compute_idf(self, document_frequency: int) -> float:
        return math.log(1 + (len(self.entries) - document_frequency + 0.5) / (document_frequency + 0.5))


def _split_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]{2,}", text.lower()) if word not in _STOP_WORDS]


def _tokenize_text(text: str) -> list[str]:
    return list(_stem_words(_split_words(text)))
