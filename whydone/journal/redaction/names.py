"""Find the names that denote a secret, such as `DB_PASSWORD`, `clientSecret` and "API key"."""

lazy import re
lazy from collections.abc import Iterator

from whydone.journal.redaction.values import PASSWORD_TRANSLATIONS
from whydone.records import Record

_ASCII_NOUN_PREFIXES = (
    "pass", "pw", "psk", "secret", "token", "key", "credential", "_auth", "kennwort", "senha", "wachtwoord",
)  # fmt: skip
_NOUN_PREFIXES = (*_ASCII_NOUN_PREFIXES, *(noun for noun in PASSWORD_TRANSLATIONS if not noun.isascii()))
_NOUN = rf"""(?xi)
    (?P<noun> pass(?:wor[dt]|wd|phrase|code|e)? | pwd | (?<![a-z])(?:pw|psk) | secret | token | key | credentials?
      | _auth | {"|".join(PASSWORD_TRANSLATIONS).replace(" ", "[ ]")} )
    (?: [_-]?(?:v?\d{{1,2}}|base|value|prod|production|staging|dev|test|live|old|new)
      | (?P<suffix> (?-i:(?:_(?!KEY|TOKEN|SECRET|PASS)[A-Z0-9]{{1,20}}+){{1,3}}+) ) )?
    (?![a-z0-9_])
"""
_SECRET_KEY_QUALIFIER = (
    r"(?i)(?:api|secret|access|private|signing|encryption|master|account|auth|license|subscription)[ _-]?$"
)
_NON_SECRET_KEY_QUALIFIER = r"(?i)pub|cache|idempotency|partition|primary|foreign|sort|gpg|site|object"
_PASS_QUALIFIER = r"(?i)(?:(?:db|sql|pg|redis|smtp|mail|ftp|admin|user|root|store|key)[_.-]?|--|(?-i:[A-Z]_))$"
_AUTHENTICATION_TOKEN_QUALIFIER = (
    r"(?i)(?:api|access|auth|bearer|refresh|session|bot|admin|private|secret|deploy|github|npm|vault)[ _-]?$"
)
_NON_SECRET_NAME = r"""(?xi)
      (?:page|next|continuation|design|color|max|min)[ _-]?token$
    | (?:existing|pull|tls|from)[_-]?secret$  # names of Kubernetes resources
"""
# A switch, a UI element or the working directory: `SHOW_PASSWORD`, `forgot_password`, `PWD`.
_AMBIGUOUS_NAME = r"""(?x)
      (?i:(?<![a-z])(?:show|hide|enable|disable|use|require|allow|skip|has|is|ask|prompt|check|validate|forgot|reset
        |change|rotate|mask|print|log|field|label|column|route)[_.-]?(?:pass[a-z]*|secret|token|api_?key))$
    | (?<![\w;])(?:OLD)?PWD$
"""
_METADATA_SUFFIX = r"""(?x)
    _(?:ID|NAME|FILE|PATH|DIR|URL|URI|TYPE|HEADER|PREFIX|VERSION|ALG|ALGORITHM|HASHER|ENV|VAR|REF|REGEX|POLICY|MODE
      |FORMAT|FIELD|LABEL|PROVIDER|BACKEND|STORE|ENCODER|SCHEME|ISSUER|AUDIENCE)$
"""


class SecretName(Record):
    kind: str
    identifier: str  # without the suffix: `DB_PASSWORD` for `DB_PASSWORD_EU`
    preceding_text: str  # up to 60 characters of the line before `identifier`
    end: int
    has_suffix: bool
    is_ambiguous: bool  # whether such a name often has a value that is not secret


def find_nouns(text: str, lowercase_text: str) -> Iterator[re.Match[str]]:
    """Yield each noun that can end the name of a secret, in order."""
    offsets = []
    for prefix in _ASCII_NOUN_PREFIXES if text.isascii() else _NOUN_PREFIXES:
        offset = -1
        while (offset := lowercase_text.find(prefix, offset + 1)) >= 0:
            offsets.append(offset)
    if offsets:
        noun_pattern = re.compile(_NOUN)
        yield from filter(None, (noun_pattern.match(text, offset) for offset in sorted(offsets)))


def parse_secret_name(noun_match: re.Match[str]) -> SecretName | None:
    """Return the name that ends with `noun_match`, or None if it does not denote a secret, as for `sort_key`."""
    line_prefix = noun_match.string[max(0, noun_match.start() - 60) : noun_match.start()].rpartition("\n")[2]
    qualifier = re.split(r"[^\w.-]", line_prefix)[-1]
    phrase = line_prefix[-16:] + noun_match["noun"]
    kind = _get_secret_kind(noun_match["noun"], qualifier, line_prefix[-16:])
    if not kind or re.search(_NON_SECRET_NAME, phrase) or re.search(_METADATA_SUFFIX, noun_match["suffix"] or ""):
        return None
    is_ambiguous_token = kind == "token" and not re.search(_AUTHENTICATION_TOKEN_QUALIFIER, line_prefix[-16:])
    return SecretName(
        kind=kind,
        identifier=qualifier + noun_match["noun"],
        preceding_text=line_prefix.removesuffix(qualifier),
        end=noun_match.end(),
        has_suffix=bool(noun_match["suffix"]),
        is_ambiguous=is_ambiguous_token or bool(re.search(_AMBIGUOUS_NAME, phrase)),
    )


def _get_secret_kind(noun: str, qualifier: str, line_prefix: str) -> str | None:
    match noun.lower():
        case "key" if re.search(_SECRET_KEY_QUALIFIER, line_prefix):
            return "secret key"
        case "key":
            is_constant = noun == "KEY" and qualifier.endswith("_")
            is_prose = not qualifier and re.search(r"(?i)\b(?:the|my|our|its|new|old|with|use) $", line_prefix)
            return "key" if is_prose or (is_constant and not re.search(_NON_SECRET_KEY_QUALIFIER, qualifier)) else None
        case "pass":
            return "password" if re.search(_PASS_QUALIFIER, qualifier) else None
        case "passe":
            return "password" if line_prefix.lower().endswith("mot de ") else None
        case "secret" | "token":
            return noun.lower()
        case "credential" | "credentials" | "_auth":
            return "credential"
    return "password"
