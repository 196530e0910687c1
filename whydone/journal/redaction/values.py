"""Classify a candidate value by its shape, without regard to its context."""

lazy import re

# The translations of "password" that are recognized as names. As values they are UI labels.
PASSWORD_TRANSLATIONS = (
    "passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "hasło", "пароль",
    "密码", "密碼", "パスワード", "비밀번호",
)  # fmt: skip

_PLACEHOLDER = r"""(?x)
      \[REDACTED
    | ^\$(?:[{(]|[A-Z_][A-Z0-9_]*\b|[a-z_]+\b|\d$) | ^%(?:\w+%|s$|\() | ^\#?\{ | ^< | ^\[[A-Za-z _-]+\]?$  # a variable
    | ^(?:[A-Za-z0-9]{1,10}[_-]){0,3}(?:[xX*•._-]{3,}$|(?i:your)[_ -])                                     # a mask
    | ^[\w-]{0,16}(?:\.\.\.|…)$ | ^\W*$
"""
_TECHNICAL_TERM = r"""
      [bs]crypt | argon2\w{0,2} | pbkdf2 | (?:sec[pt]|prime|brainpoolp)\d{3}[krv]\d | [a-z]{1,2}\d+k_[a-z]+
    | (?:sha|md|aes|rsa|[hrep]s|p|x|base|utf|ucs|u?int|oauth|ed|curve|chacha|blake|pkcs\#?|tlsv?|ntlmv|ipv|rfc|uuidv?
        |http|socks|krb|iso|latin|fido|saml)-?\d{1,5}(?:url|array|[a-z])?
    | k8s | s3 | ec2 | i18n | 2fa | auth0 | 1password
"""
# Values that describe a secret: a type, state, algorithm, length, color, date, version or storage location.
_DESCRIPTION = rf"""(?xi)
      (?: true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|0|1|n/a|todo|tbd|enabled|disabled|always|never
        | auto|str|string|bytes|text|int|bool|boolean|any|varchar|required|optional|hidden|masked|redacted|hashed
        | encrypted|unchanged|changed|rotated|removed|missing|invalid|expired|read|write|inherit|example|placeholder
        | unknown|generated|random|plaintext|deprecated|ignored|unused|revoked
        | (?:[a-z]{{1,8}}-){{0,2}} (?:{_TECHNICAL_TERM}) (?:[-/+](?:{_TECHNICAL_TERM}|[a-z]+|\d{{3}})){{0,3}}
        | \d{{1,4}}(?:-\d{{1,4}})?[+-]?(?:[smhd]|ms|min|minutes?|hours?|days?|bits?|bytes?|chars?)
        | \#[0-9a-f]{{6}} | \d{{4}}-\d\d-\d\d(?:t[\d:.+-]+z?)? | (?:min|max)-.*
        | \d{{1,3}}(?:-[a-z]+)+ | u\+[0-9a-f]{{4,6}}
        | (?:[\^~=v]|[<>]=?)?\d{{1,4}}(?:\.(?:\d{{1,4}}|x)){{1,3}}(?:-[a-z]+[.\d]*)? | 0x[0-9a-f]{{40}} )\??
    | (?: ~|\.{{1,2}}|[a-z]:|/(?-i:[a-z]+|Users|Volumes) )[/\\].* | (?-i:/[a-z_-]+)
    | [a-z]+://.* | (?:arn|workspace|npm|env|file):.*
    | [\w./-]+\.(?:pem|key|crt|p12|jks|json|txt|env|ya?ml|toml|xml|csv|png|jpe?g|pdf|zip|gz|md|py|[jt]sx?|go|rs|[ch])
      (?::[\d:-]+)?
"""
# An identifier or a UI label: `token=auth_token`, `"password": "Password is required"`.
_NAME_OR_LABEL = rf"""(?xi)
      (?: (?:[a-z_.-]|oauth2|k8s)* (?:[_.-]|(?-i:(?<=[a-z2])(?=[A-Z]))) )?
      (?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api)?key)s?
    | (?=.*[ ]) (?=.*\b(?:password|secret|token|key|must|should|required)\b) [\w ,.:!?'-]+
    | (?-i:[A-Z][^\W\dA-Z]*+(?:[ '][^\W\dA-Z]++)+[.:?]?)
    | (?:\D{{0,40}}[ ])?(?:{"|".join(PASSWORD_TRANSLATIONS).replace(" ", "[ ]")})(?:[ ]\D{{0,40}})?
"""
_CODE = r"""(?x)
      [&*@:!(\[]? [A-Za-z_]\w* (?:(?:\??\.|::|->)[A-Za-z_]\w*)* !?[(\[<].*  # a call, an index or a generic type
    | [A-Za-z_]\w* (?:(?:\??\.|::|->)\w+)+ !?                              # an attribute
    | \w+(?:Key|Token|Types?|Str|String|Bytes|Field|Input|Hash|Error)      # a class
"""
# Text that has digits or symbols but refers to something: a constant, ticket, option, address or path.
_REFERENCE = r"""(?x)
      [A-Z][A-Z\d]*(?:_[A-Z\d]+)+ | [A-Z]+(?:-\d+)+ | (?:[a-z-]+/[a-z-]+|PR|GH)\#\d+ | --?[a-z].* | \w+=.*[^=]
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z]+)+ | [a-z][a-z\d_.-]*(?:/[a-z\d_.-]*)+ | [A-Za-z]+[a-z]V\d
"""


def is_placeholder(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value))


def is_literal(value: str) -> bool:
    """Return whether `value` is neither a placeholder nor a description of a secret."""
    return value == value.strip() and not is_placeholder(value) and not re.fullmatch(_DESCRIPTION, value)


def is_name_or_label(value: str) -> bool:
    return bool(re.fullmatch(_NAME_OR_LABEL, value))


def is_metavariable(value: str) -> bool:
    """Return whether `value` stands for an argument in usage text. Unlike in code, `dbPass` is a literal there."""
    is_name = is_name_or_label(value) and not re.search(r"[a-z][A-Z]", value)
    return is_name or bool(
        re.fullmatch(r"(?i)pw|foo|bar|(?:my|your)pass(?:word)?|and|or|option|flag|is|to|with", value)
    )


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value))


def is_reference(value: str) -> bool:
    return bool(re.fullmatch(_REFERENCE, value))


def is_word_sequence(value: str) -> bool:
    """Return whether `value` is lowercase words and short numbers with separators, as in `gray-900`."""
    return bool(re.fullmatch(r"[a-z]++\d{0,2}(?:[_.-](?:[a-z]++\d{0,2}|\d{1,4}[a-z]{0,2}))+", value))


def is_random_string(value: str) -> bool:
    """Return whether digits and letters alternate in `value` as in a generated key, unlike in an identifier."""
    if not re.fullmatch(r"[\w+/=.:~%-]{16,}", value, re.ASCII):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value) if value.rstrip("=").isalnum() else []
    return len(re.findall(r"\d[A-Za-z]", value)) >= 3 or 2.5 * len(words) > len(value)


def is_key_like(value: str) -> bool:
    """Return whether `value` could be a generated key: random, or long and with several digits."""
    if not is_literal(value):
        return False
    is_long = len(value) >= 12 and is_password_like(value) and not is_word_sequence(value)
    return is_random_string(value) or (is_long and bool(re.search(r"\d\d|\d[a-z]", value)))


def is_password_like(value: str) -> bool:
    """Return whether `value` mixes letters with digits or symbols, and is not a technical term, code or a reference."""
    if not re.fullmatch(r"(?=.*[A-Za-z])(?=.*(?:\d|[!@#$%^&*]\w))(?![\[(])[!-~]{6,}", value):
        return False
    return is_literal(value) and not (is_code(value) or is_reference(value) or is_name_or_label(value))
