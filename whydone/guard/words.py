"""Split code into words. Every tool call runs this, so it imports nothing and compiles no regular expression."""

_QUOTES = "'\"`‘’“”"
_PUNCTUATION = bytes(code for code in range(128) if not (chr(code).isalnum() or chr(code) == "_"))
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_PADDED_PUNCTUATION = {code: f" {chr(code)} " for code in _PUNCTUATION} | dict.fromkeys(map(ord, _QUOTES), " ")
_CHUNK_BYTES = 16_000
# What package names add to a product's name: tailwindcss, reduxjs, retrofit2, pymongo.
_PACKAGE_SUFFIXES = ("js", "css", "py", "db", *"0123456789")


def lower_text(text: str) -> str:
    """Like `str.lower`, but independent of context: that gives a final sigma its own letter."""
    return text.lower().replace("ς", "σ")


def split_words(text: str) -> list[str]:
    """Return the runs of letters, digits and underscores in `text`, in lower case."""
    for quote in "" if text.isascii() else _QUOTES:
        text = text.replace(quote, " ")
    return lower_text(text).encode(errors="replace").translate(_PUNCTUATION_TO_SPACE).decode().split()


def collect_words(text: str) -> set[str]:
    """Return the words of `text` and their package stems: all that a pattern's index key can require."""
    content = text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACE) + b" "
    distinct_words: set[bytes] = set()
    start = 0
    while start < len(content):  # in chunks, whose words reuse the memory of the previous ones
        end = content.find(b" ", min(start + _CHUNK_BYTES, len(content) - 1)) + 1
        distinct_words.update(content[start:end].split())
        start = end
    # Only the distinct words need Unicode's case mapping, which is slow.
    words = set(split_words(b" ".join(distinct_words).decode()))
    return words | {
        stem_package_word(word) for word in words if word.endswith(_PACKAGE_SUFFIXES) or word.startswith("py")
    }


def stem_package_word(word: str) -> str:
    stem = word.rstrip("0123456789").removesuffix("js").removesuffix("css").removesuffix("py").removesuffix("db")
    return stem if len(stem := stem.removeprefix("py")) > 2 else word


def sort_by_selectivity(words: list[str]) -> list[str]:
    """Put first the word that the fewest other patterns are likely to share: one with a digit, else the longest."""
    return sorted(words, key=lambda word: (any(map(str.isdigit, word)), len(word)), reverse=True)


def list_name_variants(product_name: str) -> list[list[str]]:
    """Return the ways in which a package's words may spell `product_name`, each with its most selective word first."""
    words = split_words(product_name)
    joined_variants = [["".join(words)], ["_".join(words)]] if words[1:] else []
    return [sort_by_selectivity(list(map(stem_package_word, words))), *joined_variants]


def normalize_code(text: str) -> str:
    """Return the words and punctuation of `text` in lower case, without quotes, each with one space on both sides."""
    return f" {' '.join(lower_text(text).translate(_PADDED_PUNCTUATION).split())} ".replace("  ", " ")
