"""Find secrets by their format, or by their position in a URL, header, command or statement."""

lazy import re
lazy from collections.abc import Callable, Iterator

from whydone.journal.redaction.values import (
    is_key_like,
    is_literal,
    is_metavariable,
    is_password_like,
    is_placeholder,
)

_PEM_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_PEM_LINE_BREAK = r"(?:[\s>]|\\[rn])"  # a line break, also in a Markdown quote or JSON-escaped
_PEM_LINE = r"(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++)"
_PEM_COMPLETE_BODY = rf"(?=[ \t]*+(?:[\r\n]|\\[rn])|\s*+{_PEM_LINE})(?:[^-]|-(?!----))*+-----END {_PEM_LABEL}"
_PEM_TRUNCATED_BODY = rf"(?:{_PEM_LINE_BREAK}*+{_PEM_LINE})++"
_NOT_A_SLUG = r"(?=[\w-]{0,80}?(?:[A-Z]|[a-z0-9]{20}))"
_AUTHORIZATION = r"(?i:authorization)[\"']?[:=] ?[\"']?"
_TOKEN68 = r"[\w.~+/-]{5,}[\w+/]=*"  # HTTP's token68 syntax, without a trailing period
_NOT_A_WORD = r"(?!RFC)(?=[\w.-]{0,40}?(?:[A-Za-z]-?\d{3}|\d[A-Za-z]+\d|[^\W_]{16}))"
_URL_USER = r"(?!user(?:name)?:(?:pass|password|pwd|secret)@)[^\s/:\"'`\[]*+"
# Base64 passwords contain slashes, and users often do not escape them in a URL.
_PASSWORD_WITH_SLASH = r"[\w+!%*-]{1,40}+(?:/[\w+=!%*-]{1,40}+){1,4}"

# Each row is (kind, lowercase prefilter keywords, pattern). If the pattern has a group, only the group is secret.
_FORMAT_PATTERNS = (
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20}\w*"),
    ("GitHub token", ("github_pat_",), r"github_pat_[A-Za-z0-9]{20}\w*"),
    ("GitLab token", ("glpat-", "gldt-", "glrt-", "glptt-"), r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w\w\.\w{9,})?"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    ("PyPI token", ("pypi-age",), r"pypi-AgE[\w-]{30,}"),
    ("AWS access key", ("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("Google API key", ("aiza",), r"AIza[\w-]{30,}"),
    ("Google OAuth secret", ("gocspx-", "ya29."), r"(?:GOCSPX-|ya29\.(?:c\.)?)[\w-]{20,}"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{9,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(T[\w/]{20,})"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("Anthropic key", ("sk-ant-",), rf"sk-ant-{_NOT_A_SLUG}[\w-]{{20,}}"),
    ("OpenAI key", ("sk-",), rf"sk-(?:(?:proj|svcacct|admin|or-v1)-{_NOT_A_SLUG}[\w-]{{20}}|[A-Za-z0-9]{{20}})[\w-]*"),
    ("Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", ("sg.",), r"SG\.[\w-]{22}\.[\w-]{40,}"),
    ("JWT", ("eyj",), r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{3,}+(?:\.[\w-]++){1,3}"),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d++/([\w-]{30,})"),
    ("Telegram bot token", (":aa",), r"(?:bot)?(\d{6,12}:AA[\w-]{30,})"),
    ("Telegram bot token", ("telegram.org/bot",), r"telegram\.org/bot(\d{5,12}:[\w-]{20,})"),
    ("Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    ("age secret key", ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
)  # fmt: skip
# A match starts at a word boundary, or after an escape such as \n or %3D.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_QUOTED = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)')"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?!-)([^\s"'`]++)(?<![.,;])|(?!-)([^\s"'`]{{1,200}})[.,;](?!\S))"""
_OTHER_ARGUMENTS = r"\b(?:[^\n`|;]|(?<=\\)\n){0,300}?[ \t]"
_LEADING_STRING = r"""["'][^"'\n]{0,200}+["'], ?"""
_QUERY_VALUE = r"([\w+/=%~.-]*[\w=])"
_LOGIN = r"(?i:\b(?:log(?:ged)?[ -]?in|sign(?:ed)?[ -]in|cred(?:ential)?s|(?:test|demo|admin) account|test user))\b"
_PROSE_WORD = r"""([^\s"'`/]{5,80}[^\s"'`/.,;:)])(?![^\s"'`.,;:)])"""


def _is_not_placeholder(value: str) -> bool:
    return not is_placeholder(value)


def _is_password_argument(value: str) -> bool:
    """Return whether `value` is not a placeholder, which includes the metavariables of usage text."""
    return is_literal(value) and not is_metavariable(value)


def _is_login_password(value: str) -> bool:
    """Return whether `value` is a password, in a position where a path segment or an image tag is also likely."""
    return is_password_like(value) and bool(re.search(r"[A-Z!@#$%^&*]|^[a-z]+\d{2,}$", value))


# Each row is (kind, lowercase prefilter keywords, pattern, predicate); the matched group is secret if the predicate
# holds. An alphanumeric keyword must occur as a whole word.
_CONTEXT_PATTERNS: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    ("private key", ("begin",), rf"-----BEGIN {_PEM_LABEL}(?:{_PEM_COMPLETE_BODY}|{_PEM_TRUNCATED_BODY})", bool),
    # URLs and connection strings
    ("URL password", ("@",), rf"://{_URL_USER}:(?!\d+[?#,)\]])([^\s/\"'`]+)@(?=[\w\[$<{{])", _is_not_placeholder),
    ("URL password", ("@",), rf"://{_URL_USER}:(?!\d*/|(?i:port)/)({_PASSWORD_WITH_SLASH})@(?=\w)",
     _is_not_placeholder),
    ("URL token", ("@",), r"://([\w-]{16,}+)(?::|:x-oauth-basic)?@", is_key_like),
    ("URL signature", ("sig", "signature"), rf"[?&;](?i:(?:x-[a-z]{{1,8}}-)?sig(?:nature)?)={_QUERY_VALUE}",
     is_key_like),
    ("URL token", ("key", "?", "auth", "appid", "sessionid", "jsessionid"),
     rf"[?&;](?i:key|code|auth|appid|j?sessionid)={_QUERY_VALUE}", is_key_like),
    ("DSN password", ("tcp", "unix"), r":(?<=\w:)(?!//)([^\s\"'`]{1,100})@(?:tcp|unix)\(", _is_password_argument),
    ("DSN password", ("sqlplus", "jdbc", "expdp", "impdp", "rman", "sqlldr"),
     rf"\b(?:(?:sqlplus|expdp|impdp|rman|sqlldr){_OTHER_ARGUMENTS}|jdbc:oracle:\w{{1,8}}:)\w++/([^\s\"'`@/]++)(?!/)",
     _is_password_argument),
    ("DSN password", ("5432",), r"(?<![^\s`])[\w.*-]++:5432:[\w*-]++:[\w-]++:([^\s`]++)", _is_password_argument),
    ("DSN password", ("password", "pwd"), r";(?i: ?password| ?pwd)=(\w[^;\n=\"'`]{3,60}+);", _is_password_argument),
    # Headers
    ("bearer token", ("authorization",), rf"{_AUTHORIZATION}(?i:bearer|token) +((?=[\w-]{{0,40}}\d){_TOKEN68})",
     _is_not_placeholder),
    ("bearer token", ("bearer",), rf"{_WORD_START}(?i:bearer) +({_NOT_A_WORD}{_TOKEN68})", _is_not_placeholder),
    ("basic credentials", ("authorization",), rf"{_AUTHORIZATION}(?i:basic) +(?![a-z-]+\b)({_TOKEN68})",
     _is_not_placeholder),
    ("authorization header", ("authorization",), rf"{_AUTHORIZATION}(?:[\w-]{{1,20}} )?({_TOKEN68})", is_key_like),
    ("session cookie", ("cookie", "sess", "session", "sid", "sessionid", "jsessionid", "phpsessid"),
     rf"(?i:sess(?:ion)?(?:_?id)?|[._ ]sid|auth|jwt)={_QUERY_VALUE}", is_key_like),
    ("session cookie", ("cookie",), rf"(?i:cookie): ?[\w.-]{{1,60}}+={_QUERY_VALUE}", is_key_like),
    # Commands
    ("password", (" -p",), rf"\b(?:mysql|mariadb)[a-z-]{{0,10}}{_OTHER_ARGUMENTS}-p{_ARGUMENT}",
     _is_password_argument),
    ("password", (" -p",), rf"\bsshpass -p ?{_ARGUMENT}", _is_password_argument),
    ("password", (" -p",), rf"\b(?:[a-z]{{2,10}} login|mongo[a-z]{{0,7}}){_OTHER_ARGUMENTS}-p {_ARGUMENT}",
     _is_password_argument),
    ("password", (" -p",), rf"\b(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip){_OTHER_ARGUMENTS}-P ?{_ARGUMENT}",
     _is_password_argument),
    ("password", ("redis", "valkey"), rf"\b(?:redis|valkey)-cli{_OTHER_ARGUMENTS}-a {_ARGUMENT}",
     _is_password_argument),
    ("password", ("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"),
     rf"\bldap[a-z]{{3,6}}{_OTHER_ARGUMENTS}-w {_ARGUMENT}", _is_password_argument),
    ("password", ("smbclient",), rf"smbclient{_OTHER_ARGUMENTS}-U [^\s%]{{1,80}}+%{_ARGUMENT}", _is_password_argument),
    ("password", ("curl",),
     rf"curl(?= ){_OTHER_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =])"
     rf"[\"']?[^\s:\"'`]{{0,80}}+:{_ARGUMENT}", _is_password_argument),
    ("password", ("passin", "passout", "pass"), rf"-pass(?:in|out|word)? pass:{_ARGUMENT}", _is_password_argument),
    ("password", ("htpasswd",), rf"htpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} \S++ \S++ {_ARGUMENT}", is_password_like),
    ("password", ("auth",), rf"(?<![\w-])AUTH (?:[a-z]{{1,20}}+ )?{_ARGUMENT}", is_password_like),
    ("password", ("stdin",), rf"echo (?:-n )?{_ARGUMENT} \|[^\n|]{{1,200}}?--password-stdin", _is_password_argument),
    # Statements and configuration files
    ("password", ("identified",), rf"IDENTIFIED (?:WITH \w++ )?BY (?!PASSWORD|RANDOM){_ARGUMENT}",
     _is_password_argument),
    ("password", ("identified",), rf"(?i:(?:user|grant){_OTHER_ARGUMENTS}identified (?:with \w++ )?by) {_QUOTED}",
     _is_password_argument),
    ("password", ("login",),
     rf"\b(?:machine \S{{1,200}}+|default)\s++login \S++\s++password {_ARGUMENT}", _is_password_argument),
    ("password", ("requirepass", "masterauth"),
     rf"(?m)(?:^[ \t]*+|--|`|(?i:set) )(?:requirepass|masterauth) {_ARGUMENT}", _is_password_argument),
    ("password", ('("', "('"),
     rf"(?:(?i:auth ?= ?|auth|credentials?|login)\(|(?:mysqli?(?:_connect)?|PDO|getConnection)\({_LEADING_STRING})"
     rf"{_LEADING_STRING}{_QUOTED}[,)]", _is_password_argument),
    ("basic credentials", ("auth",), r'"auth": ?"([A-Za-z0-9+/]{12,}+=*+)"', is_password_like),
    # Prose
    ("PIN", ("pin",), r"(?<![A-Za-z_])PIN(?: [a-z]{1,12}){0,4}?(?: is|:) `?(\d{4,8})\b(?![.-]\d)", bool),
    ("password", ("login", "log in", "logged", "sign in", "signed in", "creds", "credentials", "account", "test user"),
     rf"{_LOGIN}(?: [\w-]{{1,20}}+){{0,5}}?[:*]{{0,3}} "
     rf"[`\"']?[a-z\d_.@+-]{{2,60}}+[`\"']?(?: / |[:/])[`\"']?{_PROSE_WORD}", _is_login_password),
    ("password", ("password", "passphrase"),
     r"""(?<![^\s`"'])([^\s`"']{6,80}+)[`"']? as (?:the |its )?pass(?:word|phrase)\b(?! hash)""", is_password_like),
    ("password", ("password", "passphrase"),
     r"""(?<![^\s`"'])([^\s`"']{6,80}+)[`"']?\s(?:is|was)\sthe\s(?:\w++\s){0,2}?pass(?:word|phrase)"""
     r"(?![ -](?!for|of|on)\w|\w)", is_password_like),
    ("password", ("password", "passphrase"),
     rf"(?i:pass(?:word|phrase))(?:\s\w++){{0,5}}?\sfrom\s\S{{1,80}}+\sto\s[`\"']?{_PROSE_WORD}", is_password_like),
)  # fmt: skip

_CONTEXT_KEYWORDS = {keyword for row in _CONTEXT_PATTERNS for keyword in row[1]}
_WORD_KEYWORDS = frozenset(keyword.encode() for keyword in _CONTEXT_KEYWORDS if keyword.isalnum())
_SUBSTRING_KEYWORDS = tuple(keyword for keyword in _CONTEXT_KEYWORDS if not keyword.isalnum())

# Translation tables for the prefilter. One pass over the text costs less than a substring search for each keyword.
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789"
_NON_WORD_TO_SPACE = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_TOKEN_TO_X = bytes(120 if byte in _WORD_BYTES or byte in b"_-" else 32 for byte in range(256))
_SHORTEST_TOKEN = b"x" * 15  # every format has a run of this many token characters
_MAX_KEYWORD_DISTANCE = 60  # from the start of the keyword to that run; the longest is in a Slack webhook URL


def find_pattern_matches(text: str, lowercase_text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret that a pattern matches."""
    ascii_text = lowercase_text.encode("ascii", "replace")
    if token_text := _extract_tokens(lowercase_text, ascii_text.translate(_TOKEN_TO_X) + b" "):
        yield from _find_formats(text, token_text)
    words = ascii_text.replace(b"\\n", b" ").translate(_NON_WORD_TO_SPACE).split()
    found_keywords = {word.decode() for word in _WORD_KEYWORDS.intersection(words)}
    found_keywords.update(filter(lowercase_text.__contains__, _SUBSTRING_KEYWORDS))
    for kind, keywords, pattern, is_secret in _CONTEXT_PATTERNS if found_keywords else ():
        if not found_keywords.isdisjoint(keywords):
            for match in re.finditer(pattern, text, re.ASCII):
                if is_secret(match[match.lastindex or 0]):
                    yield kind, *match.span(match.lastindex or 0)


def _extract_tokens(lowercase_text: str, token_mask: bytes) -> str:
    """Return the long tokens in `lowercase_text`, each with the preceding text that can contain a keyword."""
    tokens, end = [], 0
    while (start := token_mask.find(_SHORTEST_TOKEN, end)) >= 0:
        end = token_mask.index(b" ", start)
        tokens.append(lowercase_text[max(0, start - _MAX_KEYWORD_DISTANCE) : end])
    return " ".join(tokens)


def _find_formats(text: str, token_text: str) -> Iterator[tuple[str, int, int]]:
    for kind, keywords, pattern in _FORMAT_PATTERNS:
        for keyword in keywords:
            if keyword in token_text:
                for match in re.finditer(_WORD_START + pattern, text, re.ASCII):
                    if not (match.lastindex and is_placeholder(match[match.lastindex])):
                        yield kind, *match.span(match.lastindex or 0)
                break
