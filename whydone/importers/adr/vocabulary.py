"""Headings, labels, statuses and month names of the common ADR templates and their translations."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from anyascii import anyascii

from whydone.journal.sections import get_section_kind, normalize_heading


class AdrStatus(Enum):
    ACTIVE = auto()
    PARTLY_SUPERSEDED = auto()
    PROPOSED = auto()
    UNKNOWN = auto()
    ON_HOLD = auto()
    REJECTED = auto()  # also withdrawn or deprecated
    SUPERSEDED = auto()


def _normalize_label(label: str) -> str:
    return normalize_heading(unicodedata.normalize("NFKD", label))  # decomposed, so that accents are removed


def _build_lookup_table(labels_by_key: dict[str, str]) -> dict[str, str]:
    """Invert `labels_by_key`, whose values are comma-separated labels."""
    return {_normalize_label(label): key for key, labels in labels_by_key.items() for label in labels.split(",")}


_METADATA_HEADINGS = _build_lookup_table(
    {
        "status": "status, decision status, adr status, current status, status history, statut, estado, stato, "
        "durum, статус, 状态, 狀態, ステータス, 状態, 상태",
        "date": "date, decision date, date of decision, date accepted, accepted on, date decided, datum, fecha, "
        "tarih, дата, 日期, 日付, 決定日, 날짜",
        "title": "title, titre, titel, título, titolo, заголовок, タイトル, 标题, 제목",
        "tags": "tags",
        "supersedes": "supersedes, supercedes, replaces, obsoletes, remplace, ersetzt, reemplaza, substitui, "
        "sostituisce, sustituye a, reemplaza a, заменяет, 取代",
        "superseded by": "superseded by, superceded by, replaced by, obsoleted by, deprecated by, remplacé par, "
        "ersetzt durch, reemplazado por, substituído por",
    }
)
# The additional labels are not headings, because as headings they have other meanings.
_METADATA_LABELS = _METADATA_HEADINGS | _build_lookup_table(
    {
        "status": "state, stage, lifecycle, rfc status, état, zustand, situação",
        "date": "decided, decided on, decided at, data, accepted date, approval date, date approved, 일자, 결정일",
        "other date": "created, created on, created at, creation date, date created, date documented, date started, "
        "start date, date proposed, proposed date, proposal date, submitted, introduced, published, publish date, "
        "erstellt, 作成日, 创建日期, 작성일",
        "update date": "updated, updated at, last updated, last update, last modified, modified, lastmod, started, "
        "更新日",
        "title": "feature name",
        "tags": "topics, keywords",
        "amends": "amends, refines, modifies, revises, partially supersedes, partly supersedes, supersedes in part, "
        "amende, enmienda, enmienda a, emenda, emenda a, modifica, modifica a, ändert, уточняет",
        "amended by": "amended by, refined by, partially superseded by, partly superseded by, superseded in part by",
    }
)
_SECTION_HEADINGS = _METADATA_HEADINGS | _build_lookup_table(
    {
        "intent": "context, context and problem statement, context and problem, problem, problem statement, issue, "
        "background, motivation, contexte, contexte et problématique, kontext, kontext und problemstellung, contexto, "
        "contexte et énoncé du problème, contesto, bağlam, kontekst, контекст, 背景, コンテキスト, 文脈, "
        "上下文, 배경, 맥락",
        "changed": "tl;dr, abstract, what, overview, résumé",
        "decision": "decision, decisions, decision outcome, decision outcomes, outcome, chosen option, "
        "proposed decision, proposal, "
        "the decision, final decision, recommendation, recomendación, recomendação, recommandation, empfehlung, 结论, "
        "結論, 결론, "
        "decision made, chosen solution, selected option, choice, chosen, preferred option, chosen approach, "
        "décision retenue, solution retenue, résultat de la décision, resultado de la decisión, resultado da decisão, "
        "decisión tomada, decisión propuesta, decisión adoptada, décision proposée, decisão proposta, "
        "принятое решение, "
        "ergebnis der entscheidung, 决策结果, 最终决策, 決策, 결정 사항, "
        "solution, proposed solution, design, how, entscheidung, decisão, decisione, besluit, karar, decyzja, решение, "
        "决策, 决定, 決定, 決定事項, 決定内容, 결정",
        "why": "decision drivers, drivers, rationale, justification, reasoning, reason, reasons, argument, "
        "positive consequences, begründung, обоснование, 理由, 根拠, 이유, 근거",
        "options": "considered options, options considered, options, positions, possible solutions, candidates, "
        "optionen, varianten, lösungsoptionen, opciones, opções, opzioni, варианты",
        "comparison": "options analysis, analysis of the options, avantages et inconvénients des options, "
        "vor- und nachteile der optionen, pros y contras de las opciones, prós e contras das opções",
        "alternatives": "autres pistes explorées, otras opciones, outras opções, другие варианты",
        "rejected": "rejected, ruled out, discarded, not chosen, why not, roads not taken, verworfen, "
        "descartado, descartadas, scartato, scartati, écarté, отвергнуто, отклонено, 不採用, 却下, 否决, 기각",
        "gotchas": "consequences, negative consequences, negative, implications, trade-offs, drawbacks, downsides, "
        "konsequenzen, consecuencias, consequências, conseguenze, gevolgen, "
        "folgen, sonuçlar, konsekwencje, последствия, 后果, 影响, 影響, 結果, 결과",
        "header": "metadata, meta, timeline, links, related decisions, more information",
        "minutes": "attendees, attendance, agenda, participants, teilnehmer",
    }
)
CONTENT_KINDS = ("intent", "decision", "why", "options", "alternatives", "gotchas", "mixed", "rejected")
# A list of "options" has the chosen one, and one of "alternatives" may have it.
OPTION_LIST_KINDS = ("options", "alternatives", "rejected")

_SINGLE_OPTION_PATTERN = re.compile(
    r"[\W\d]*(?:(?:option|alternative|opci[oó]n|opção|вариант)\b(?! [a-z]{3})|方?案\W*[A-Z\d一二三四五]\b)", re.I
)
DECISION_WORD = "(?:D[eé]cisi[oó]ne?|Decisão|Entscheidung|Решение|決定|决策|결정)"  # before a record's number
OPTION_NOUN = (
    r"(?:alternati[vf]\w*|op[tcçz](?:i[oó]n|ão|õe)\w*|approach\w*|ideas?|solutions?|designs?|proposals?|choices|choix|"
    r"pistes|enfoques|abordagens|ansätze|"
    r"вариант\w*|альтернатив\w*)"
)
CONSIDERED_WORD = (
    r"(?:consider(?:ed|a[dt]\w+)|evaluated|discussed|explored|weighed|compared|considér\w+|envisag\w+|évalu\w+|"
    r"étudi\w+|betrachtete?|"
    r"erwogene?|geprüfte?|evaluad\w+|avaliad\w+|valutat\w+|рассмотрен\w+)"
)
REJECTED_WORD = (
    r"(?:rejected|discarded|dismissed|abandoned|ruled out|not (?:chosen|taken|selected|adopted)|verworfene?|"
    r"abgelehnte?|ausgeschlossen|scheidet aus|rejet[ée]+s?|[ée]cart[ée]+s?|descartad\w+|rechazad\w+|rejeitad\w+|"
    r"scartat\w+|отклон[её]н\w*|"
    r"отвергнут\w*|[却棄][下却]|不採用|採用しな|採らな|見送|未采[用纳]|不采[用纳]|否决|放弃|기각|(?:채택|선택)하지 않)"
)
# In a script without spaces, a short heading is matched by its noun.
_HEADING_PATTERNS = {
    "rejected": rf"(?:\w+ ){{0,2}}{REJECTED_WORD}(?: \w+){{0,2}} {OPTION_NOUN}|"
    rf"(?:{OPTION_NOUN}|considered|what (?:we|was))(?: \w+){{0,3}} {REJECTED_WORD}|"
    rf"[^a-z]{{0,6}}{REJECTED_WORD}[^a-z]{{0,5}}(?:案|選択肢|选项|대안)|为什么[不没]选\w*|why not .+|"
    r"почему не други.+|что отвергли.*|pros and cons of (?:the )?other \w+",
    "alternatives": r"(?:\w+ ){0,3}(?:alternati(?:ve[snr]|vas|even|fler)|alternatywy|альтернатив[ыи])(?: \w+){0,3}|"
    rf"other (?:{CONSIDERED_WORD} )?{OPTION_NOUN}(?: {CONSIDERED_WORD})?|"
    rf"alternativ[ae] (?:options|approaches|solutions|designs|{CONSIDERED_WORD})(?: \w+){{0,4}}|"
    r"[^a-z]{0,6}(?:代替案|他の案|他の選択肢|备选|備選|替代方案|其他方案|대안)[^a-z]{0,7}",
    "options": rf"(?:the )?(?:{OPTION_NOUN}(?: we)? {CONSIDERED_WORD}|"
    rf"(?:\w+ ){{0,2}}{CONSIDERED_WORD} {OPTION_NOUN}|(?:possible|potential) (?:approaches|solutions)|"
    r"(?:available |possible |potential )?options(?: for .+|(?: re)? \w+ed)?)|"
    r"[^a-z]{0,6}(?:選択肢|検討した案|候[选補]方?案?|考虑过?的方案|可选方案|(?:方案|选型)对比|选项|선택지)",
    "comparison": r"pros (?:and )?cons(?: \w+){0,4}|(?:options?|alternatives) (?:details?|comparison|evaluation)",
}
UNDECIDED_PATTERN = re.compile(
    r"(?i)\W*(?:chosen option\W*)?(?:to be (?:determined|decided)|not (?:yet )?decided|undecided|tbd)\b"
)
_QUALIFIER_SEPARATOR_PATTERN = re.compile(r"[(（:：/|]| [-–—] ")
_CONJUNCTION_PATTERN = re.compile(r" (?:and|&|und|et|y|e|и) |, ")

_STATUS_WORDS = {
    AdrStatus.PROPOSED: "proposed|^proposal|submitted|undecided|not (?:yet )?decided|drafts?|pending|open|rfc|wip|tbd|"
    "provisional|"
    "(?:in |under )?review|"
    "(?:in|under) (?:discussion|consideration)|(?:work )?in progress|propos[ée]e?|brouillon|en cours|"
    "vorgeschlagen|vorschlag|entwurf|propuest[oa]|propost[oa]|borrador|rascunho|voorgesteld|предложено?|черновик|"
    "提案中?|提案済み?|検討中|下書き|草案|提议|已提议|제안됨?",
    AdrStatus.ACTIVE: "accepted|approved|confirmed|locked|adopted|agreed|decided|implemented|"
    "implementable|ratified|reinstated|"
    r"(?:active|final|done|complete|released|recommended|published|committed|shipped|current)"
    r"(?! (?!by|on|in|as of|since)[a-z])|completed|ready.for.release|"
    "amended|accept[ée]e?|adopt[ée]e?|valid[ée]e?|approuv[ée]e?|akzeptiert|angenommen|beschlossen|entschieden|"
    "aceptad[oa]|aprobad[oa]|aceit[oa]|aprovad[oa]|accettat[oa]|geaccepteerd|kabul edildi|принято?|"
    "утверждено|已?接受|已完成|已实[施现]|已?采纳|已批准|承認(?:済み?)?|[決確]定(?:済み?)?|已[决确]定|확정됨?|"
    "採用(?:済み?)?|採択(?:済み?)?|受理|승인됨?|채택됨?",
    AdrStatus.ON_HOLD: "on.hold|deferred|postponed|paused|suspended|dormant|blocked|en attente|"
    "zurückgestellt|保留|보류",
    AdrStatus.REJECTED: "not (?:accepted|approved|adopted)|rejected|declined|withdrawn|abandoned|cancell?ed|deprecated|"
    "(?:obsoleted?|invalidated)(?! by)|reverted|reversed|revoked|rescinded|retired|discontinued|dropped|"
    "archived|inactive|outdated|out.of.date|rejet[ée]e?|refus[ée]e?|d[ée]pr[ée]ci[ée]e?|obsolète|abgelehnt|verworfen|"
    "veraltet|rechazad[oa]|retirad[oa]|rejeitad[oa]|obsolet[oa]|afgewezen|отклонено?|отменено?|устарело?|已?拒绝|"
    "已?废弃|"
    "已?弃用|却下|廃止(?:済み?)?|非推奨|不採用|棄却|폐기됨?|거부됨?|기각됨?",
    AdrStatus.SUPERSEDED: "super[sc]ee?ded|replaced|(?:obsoleted|invalidated)(?= by)|overridden|remplac[ée]e?|"
    "ersetzt(?= durch|$)|abgelöst|reemplazad[oa]|sustituid[oa]|substituíd[oa]|sostituit[oa]|superat[oa]|"
    "vervangen|заменено?|で?置換(?:済み?)?|置き換え(?:済み?)?|已?被?取代|已?替代|대체됨?",
}
STATUS_PATTERNS = {status: re.compile(rf"\b(?:{words})\b") for status, words in _STATUS_WORDS.items()}
PARTIAL_PATTERN = re.compile(
    r"\b(?:partly|partially|partial|in parts?|in the [\w -]{1,30} part|partiellement|en partie|teilweise|"
    r"parcialmente|[ei][nm] parte|частично)\b|一部|部分|일부|부분",
    re.I,
)
# Words that negate a following status: `to be superseded`, `never implemented`, `nicht akzeptiert`.
NEGATION_PATTERN = re.compile(r"\b(?:not?|never|be|gets?|a?waiting|until|once|if|nicht|non|pas|não|niet|не)\b", re.I)
# The words before a status that make the whole record its subject, unlike `the machine size is`.
WHOLE_SUBJECT_PATTERN = re.compile(
    r"(?:(?!§)[\W\d_]|\b(?:this|the|it|adr|rfc|decision|record|document|proposal|status|is|was|has|been|now|"
    r"and|but|later|then|since|subsequently|eventually|fully|entirely|completely|also|accepted|deprecated|obsolete|on|"
    r"in)\b)*+",
    re.I,
)

# Prefixes of the transliterated month names, January first.
_MONTH_PREFIXES = (
    "jan ene gen yanv", "feb fev", "mar maa mrz", "apr avr abr", "may mai mag mei", "jun juin giu iyun",
    "jul juil lug iyul", "aug aou ago avg", "sep set sen", "oct okt out ott", "nov noy", "dec dez dic dek",
)  # fmt: skip


@lru_cache(maxsize=1024)
def get_metadata_key(label: str) -> str:
    """Return the metadata key for `label`, such as "status" for "Statut" or "状态 (Status)", or "" if there is none."""
    keys = [_METADATA_LABELS.get(_normalize_label(part), "") for part in (label, *re.split("[(（/]", label))]
    return keys[0] or (keys[1] if len(set(keys[1:])) == 1 else "")


@lru_cache(maxsize=1024)  # the records of one source repeat their headings
def classify_heading(heading: str) -> str:
    """Return an entry section kind, a metadata key, one of `CONTENT_KINDS`, or one of these: "one option",
    "comparison" (of the options), "header", "minutes", "".

    "mixed" is for a section with alternatives and other text, such as `Rationale and alternatives`.
    `heading` can have a number, a qualifier (`Decision (revised)`) or a translation (`決定 (Decision)`).
    """
    heading = re.sub(r"^\W*[IVX]+\. ", "", heading[:200])
    first_part, *other_parts = _QUALIFIER_SEPARATOR_PATTERN.split(heading)
    if _SINGLE_OPTION_PATTERN.match(heading) and _classify_label(first_part) not in OPTION_LIST_KINDS:
        return "one option"
    part_kinds = {_classify_label(part) for part in re.split(r"[(（/]| (?:and|&|und|et) |, |と", heading)}
    has_other_topic = part_kinds & {"why", "gotchas", "decision"} or (
        "" in part_kinds and heading.lower().endswith(" and alternatives")
    )
    if has_other_topic and part_kinds & {"alternatives", "rejected"}:
        return "mixed"
    if kind := _classify_label(heading) or _classify_label(first_part):
        return kind
    second_kind = _classify_label(other_parts[0]) if other_parts and ":" not in heading else ""
    # The first part is a translation, or another template's name for the section: `Situation - Context`.
    if second_kind and (
        not first_part.isascii() or (second_kind in CONTENT_KINDS[:-1] and " " not in first_part.strip())
    ):
        return second_kind
    first_kind, *other_kinds = map(_classify_label, _CONJUNCTION_PATTERN.split(first_part))
    return first_kind if first_kind in CONTENT_KINDS and (first_kind != "decision" or all(other_kinds)) else ""


def has_qualifier(heading: str) -> bool:
    """Return whether `heading` says more than its kind, as `Decision: use queues` does. A translation does not."""
    parts = filter(_normalize_label, _QUALIFIER_SEPARATOR_PATTERN.split(heading))
    return not (_classify_label(heading) or all(map(_classify_label, parts)))


def _classify_label(label: str) -> str:
    if kind := _SECTION_HEADINGS.get(_normalize_label(label)):
        return kind
    words = " ".join(re.findall(r"[^\W\d_]+", label.lower().replace("&", "and")))
    kinds = (kind for kind, pattern in _HEADING_PATTERNS.items() if re.fullmatch(pattern, words))
    return next(kinds, "") or get_section_kind(label)


def is_day_first(text: str) -> bool:
    """Return whether the record `text` is in a language that writes the day before the month."""
    labels = "fecha|estado|statut|stato|datum|contexto|contexte|contesto|kontext|décision|decisión|decisão|статус|дата"
    return bool(re.search(rf"(?im)^[\W\d]*(?:{labels})\b", text))


def classify_status_word(word: str) -> AdrStatus | None:
    """Return the status if `word` is nothing but a status word."""
    return next((status for status, pattern in STATUS_PATTERNS.items() if pattern.fullmatch(word.lower())), None)


def parse_month_name(name: str) -> int:
    """Return the month number, or 0 if `name` is not a month."""
    name = anyascii(name).lower()
    months = enumerate(_MONTH_PREFIXES, 1)
    return next((month for month, prefixes in months if name.startswith(tuple(prefixes.split()))), 0)
