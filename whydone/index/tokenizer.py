"""Convert the text of entries and queries to stemmed search terms."""

from functools import lru_cache
from itertools import chain, groupby, pairwise
lazy import re
lazy from unicodedata import category, normalize

import Stemmer

STOP_WORDS = frozenset(
    """
    a an and are as at be been but by did do does for from had has have he her his how if in into is it its me my of on
    or our she so than that the their them then there these they this those to us was we were what when where which who
    why will with would you your
    бы был была были было быть во вот вы где да для до его ее ей если есть еще же за зачем из или им их как ко когда
    кто ли мне мы на над не него нее нет ни них но ну об он она они оно от по под почему при про со так там тем то того
    тоже только тут ты уже чем что чтобы эта эти это этого этой этом этот
    """.split()  # noqa: SIM905
)
# Words that are frequent in any project's tasks. A small journal has too little text for IDF to detect them.
_COMMON_ENGLISH_WORDS = """
    about add after again ahead all allow already also always another any anything avoid back bad because before best
    better both bug can change check clean cleanup code continue correct could currently doesn don done each else ensure
    error even every everything existing feature file fine first fix get give go good great handle hello help here hi
    implement improve instead isn issue just keep know last let like look make many may maybe might minor missing more
    most much must need never new next nice no not now off ok okay once one only other out over please problem proceed
    project properly put really refactor remove right run same see seem set should show since some something sound start
    still such support sure take tell test thank thing think through too try two typo up update use very want way well
    while without work write wrong yeah yep yes yet
    actually anyone ask guess happen hey idea little lot people pretty probably quite say somebody someone today
    tomorrow wonder yesterday
    """
_COMMON_OTHER_WORDS = """
    баг все давай дальше добавить другой запустить изменить использовать исправить код можно надо новый нужно обновить
    ок ошибка пожалуйста после посмотреть привет проверить продолжай проект работать сделать сейчас снова спасибо теперь
    тест убрать удалить файл хорошо хочу
    一下 一个 代码 使用 修复 修改 可以 好的 我们 文件 添加 测试 继续 谢谢 这个 问题 需要 修正 追加
    """
_ASCII_SEPARATOR_TABLE = {code: chr(code) if chr(code).isalnum() or chr(code) == "_" else " " for code in range(128)}
# Letters that look accented but have no Unicode decomposition.
BASE_LETTER_TABLE = str.maketrans("øØłŁđĐı", "oOlLdDi")
_MAX_CACHED_WORD_COUNT = 200_000


def tokenize_text(text: str) -> list[str]:
    """Return the stems of the words in `text`, in order. A term contains only letters, digits and combining marks."""
    if "++" in text or "c#" in text or "C#" in text or "F#" in text or "f#" in text:
        text = _replace_language_names(text)
    # `str.translate` is fast only on pure ASCII, so other text is translated one word at a time.
    words = text.translate(_ASCII_SEPARATOR_TABLE).split() if text.isascii() else text.split()
    return list(chain.from_iterable(map(_term_cache.__getitem__, words)))


def _replace_language_names(text: str) -> str:
    """Spell out C++, C# and F#. Without punctuation they would be single letters, which are dropped."""
    pattern = r"(?i)(?<![a-z0-9_.])(?:c\+\+|[cf]#(?![a-z]))"
    return re.sub(pattern, lambda match: " cpp " if "+" in match[0] else f" {match[0][0].lower()}sharp ", text)


def is_common_term(term: str) -> bool:
    """Return whether `term` is uninformative: a common word, a single CJK character, or grammatical hiragana."""
    return term in COMMON_TERMS or len(term) == 1 or "ぁ" <= term[0] <= "ゖ" or "ぁ" <= term[-1] <= "ゖ"


class _TermCache(dict[str, tuple[str, ...]]):
    """Maps a word to its terms. Tokenizing each distinct word only once makes indexing fast."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) >= _MAX_CACHED_WORD_COUNT:
            self.clear()
        terms = self[word] = tuple(_tokenize_chunk(word))
        return terms


_term_cache = _TermCache()


def _tokenize_chunk(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.replace("_", "").isalnum():
        return _tokenize_word(chunk)
    if chunk.isascii():
        return [term for word in chunk.translate(_ASCII_SEPARATOR_TABLE).split() for term in _tokenize_word(word)]
    terms = []
    for word in normalize_text(chunk).split():
        for is_unspaced, letters in groupby(word, _is_unspaced_script):
            run = "".join(letters)
            terms += _extract_ngrams(run) if is_unspaced else _tokenize_word(run)
    return terms


def normalize_text(text: str) -> str:
    """Return `text` in NFC, without accents and with spaces for punctuation. Case is kept for splitting identifiers."""
    # Keep й, a separate letter that Russian stemming depends on; ё is only a variant of е.
    decomposed = normalize("NFKD", text).replace("и\u0306", "й").replace("И\u0306", "Й")
    unaccented = "".join(char for char in decomposed if not _is_ignorable_mark(char)).translate(BASE_LETTER_TABLE)
    composed = normalize("NFC", unaccented)
    return "".join(char if category(char)[0] in "LMN" or char == "_" else " " for char in composed)


def _is_ignorable_mark(char: str) -> bool:
    """Match accents, variation selectors and soft hyphens. Other marks, such as Hindi vowels, are significant."""
    return "\u0300" <= char <= "\u036f" or "\ufe00" <= char <= "\ufe0f" or char == "\u00ad"


def _is_unspaced_script(char: str) -> bool:
    """Return whether `char` is Chinese, Japanese, Korean or Thai, in which spaces do not delimit words."""
    return (
        "\u3005" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7af"
        or "\u0e00" <= char <= "\u0e7f"
        or "\U00020000" <= char <= "\U0003ffff"
    )


def _extract_ngrams(run: str) -> list[str]:
    """Return the bigrams of `run`, and its Chinese and Korean unigrams, since each of those can be a word."""
    unigrams = [char for char in run if char >= "\u3400" or len(run) == 1]
    return unigrams + [first + second for first, second in pairwise(run)]


def _tokenize_word(word: str) -> list[str]:
    """Return the stems of an identifier's subwords and of the whole, so that `ssl` and `openssl` match `OpenSSL`."""
    subwords = [subword.casefold() for segment in word.split("_") if segment for subword in split_camel_case(segment)]
    if len(subwords) > 1:
        subwords.append("".join(subwords))
    return [_stem_word(subword) for subword in subwords if len(subword) > 1 and subword not in STOP_WORDS]


def split_camel_case(word: str) -> list[str]:
    """Split `parseHTTPHeader` into parse, HTTP and Header. `URLs` and `IPv6` are not split."""
    if word[1:].islower() or word.isupper():
        return [word]
    starts = [
        index
        for index in range(1, len(word))
        if word[index].isupper()
        and (
            not word[index - 1].isupper()
            or (word[index + 1 : index + 2].islower() and word[index + 2 : index + 3].islower())
        )
    ]
    return [word[start:end] for start, end in pairwise([0, *starts, len(word)])]


def stem_english_words(words: list[str]) -> list[str]:
    """Stem lowercase `words` as they are, in one call: none is split or dropped."""
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems


@lru_cache(_MAX_CACHED_WORD_COUNT)  # identifiers share their subwords
def _stem_word(word: str) -> str:
    # A Stemmer is not thread-safe, and one without a cache is cheap to create.
    is_russian = "а" <= word[-1] <= "я"
    stem_word = Stemmer.Stemmer("russian" if is_russian else "english", 0).stemWord
    # One pass stems "токен" and "токены" as verbs, to "ток", but "токенов" to "токен". Two passes make them equal.
    return str(stem_word(stem_word(word)) if is_russian else stem_word(word))


# Defined last, because it calls `_stem_word`. Every query pays for this, so the English words share one call.
COMMON_TERMS = frozenset(
    [*stem_english_words(_COMMON_ENGLISH_WORDS.split()), *map(_stem_word, _COMMON_OTHER_WORDS.split())]
)
