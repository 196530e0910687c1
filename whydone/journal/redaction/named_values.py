"""Find the secrets that follow a name: in an assignment, a configuration file, an option, a sentence or a table."""

lazy import re
lazy from collections.abc import Iterator

from whydone.journal.redaction import values
from whydone.journal.redaction.names import SecretName, find_nouns, parse_secret_name

# The syntax between a name and its value. The name of the group that matches selects the predicate for the value.
_SEPARATOR = r"""(?xi)
      (?: \\?["']\]? | \*\* | ` )?
      (?P<assignment> :[ ]?&?[a-z]{3,12}[ ]=[ ]
        | [ \t]{0,40}+(?::=|=>|=(?!=)|(?<![ ]):(?!:)|:(?![:'"\w]))(?:\*\*(?=[ ]))?[ \t]{0,40}+ )
    | (?P<attribute> ["']?,?\s{1,40}+["']?value["']?(?::[ ]?|[ ]?=[ ]?) | [ ]--(?:body|value)[ ] )
    | (?P<element> ["']?>(?:<value>|<!\[CDATA\[)?(?=[^<\n]{1,200}+</) )
    | (?P<argument> (?:["'],[ ]?|\()(?=["']) )
    | (?: \*\* | ["'`] )?
      (?P<sentence>
        (?: <gap>(?:for|of|on|in|at|to|from|that|which|we|i|used|für|de|du|pour|para
              |[^\W\x00-\x7f]{1,20}+|\([^\s)]{1,20}+)
            (?:\)|(?:<gap>[^\s,;:]{1,40}+(?<![.!?])){0,5}?)\)? )??
        (?: <gap>(?:is|was|are|were|be|becomes|remains|ist|lautet|est|es|é|это)
            (?:<gap>(?:now|still|just|currently|always))?(?:<gap>(?:set|reset|changed)<gap>(?:to|from))?
            (?::\s{1,8}+```[a-z]{0,9}+\s{1,8}+|:?<gap>)
          | :(?:\*\*)?[ ] | [ ](?:=|->|→|—|–|-)[ ] | [ ]{0,40}+\|[ ]{0,40}+ | [ ]?[是为は：][ ]?：? | [는은][ ]
          | (?:[ ](?:set|reset|changed))?[ ]to[ ] ) )
    | (?: \*\* | ` )? (?P<space> [ \t]{1,8}+\(? | ,[ ] )
""".replace("<gap>", r"(?:[ ]?\r?\n[ \t>]{0,8}+|[ ])")  # prose may be wrapped between any two words
_VALUE = r"""(?x)
      \\"(?P<escaped> [^"\\\n]*+ )\\"
    | b?"(?P<double> (?:[^"\\\n]|\\.)*+ )"
    | b?'(?P<single> [^'\n]*+ )'
    | (?:[|>][+-]?\r?\n[ \t]++|\*\*(?=\w))?[`"'“]?
      (?P<bare> (?:(?![&;,][\w -]{1,30}+=|\\[n"]|</|\]\]>|\*\*(?!\w))[^\s"'`”。，])++ )
"""
_AMPERSAND_SUFFIX = r"&[^\s\"'`]*+"  # an ampersand ends a value only in a URL
_CLOSING_PUNCTUATION = r"(?<![.,;:)\]}>])(?!\.\.\.)[.,;:)\]}>]++$"
_LOOKUP = r"[A-Za-z_.]+[(\[]\D*|(?:[A-Za-z_]+\.)+[A-Z_]+|[A-Z]+_[A-Z_]+"  # as in `TOKEN=secrets.TOKEN`
_RESOURCE_WORD = r"\b(?:cred(?:ential)?s|tls|certs?|config|registry|db|postgres|mysql|redis|v\d)\b"
_SETTER_CALL = r"(?i)(?:define|env|environ\.get|set[a-z_]*|put|add[a-z]*)\( ?[\"']$"
_CHANGE_VERB = r"(?i)\b(?:(?:re)?set(?:s|ting)?|(?:chang|updat|rotat)(?:e[ds]?|ing))\b"
# The endings of adjectives, participles and adverbs: "the password is mandatory" describes the password.
_PREDICATE_SUFFIX = (
    r"(?:ed|en|ing|ble|al|ar|ive|ous|[ae]nt|[ao]ry|ic|ful|less|ly|ect|[aei]te|ure|ere|own|text|case|ile|side|long|proof"
    r"|ward|safe|ique|ard|built|set|rupt|ior|tion|ty)$"
)
_TABLE = r"(?m)^(?P<header>\|.*+)\n\|[ :|-]++\r?\n(?P<rows>(?:\|.*+\n?)++)"


def find_named_values(text: str, lowercase_text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret that follows a name."""
    offset, has_name = 0, False
    for noun in find_nouns(text, lowercase_text):
        has_name = True
        if noun.start() < offset or not (separator := re.compile(_SEPARATOR).match(text, noun.end())):
            continue
        if not (name := parse_secret_name(noun)) or not (value := re.compile(_VALUE).match(text, separator.end())):
            continue
        start, end = value.span(value.lastindex or 0)
        if value["bare"]:
            if _is_environment_variable(name, separator) and (suffix := re.compile(_AMPERSAND_SUFFIX).match(text, end)):
                end = suffix.end()
            # A short value is scanned again, because it can be a name: "the secret is DB_PASSWORD=...".
            if end - start > 100:
                offset = end
            end = start + len(re.sub(_CLOSING_PUNCTUATION, "", text[start:end]))
        if _is_secret(name, separator, text[start:end], is_quoted=not value["bare"]):
            offset = end
            yield name.kind, start, end
    if has_name and "\n|" in text:
        yield from _find_table_cells(text)


def _find_table_cells(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the secrets in the columns of Markdown tables whose heading is the name of a secret."""
    for table in re.finditer(_TABLE, text):
        names_by_column = {
            column: name
            for column, heading in enumerate(cell.strip(" *`") for cell in table["header"].split("|"))
            for noun in find_nouns(heading, heading.lower())
            if noun.end() == len(heading) and (name := parse_secret_name(noun))
        }
        row_start = table.start("rows")
        for row in table["rows"].split("\n"):
            start = row_start
            for column, cell in enumerate(row.split("|")):
                value = cell.strip(" `")
                if column in names_by_column and _has_secret_shape(names_by_column[column], value):
                    value_start = start + cell.index(value)
                    yield names_by_column[column].kind, value_start, value_start + len(value)
                start += len(cell) + 1
            row_start += len(row) + 1


def _is_secret(name: SecretName, separator: re.Match[str], value: str, *, is_quoted: bool) -> bool:
    """Return whether `value` is an actual secret rather than code, prose or a placeholder."""
    match separator.lastgroup:
        case "assignment" if separator[0] == ":" and name.preceding_text.endswith("://"):
            return False  # the user name of a URL, whose password has its own pattern
        case "sentence":
            return _is_sentence_secret(name, separator, value, is_quoted=is_quoted)
        case "space":
            return _is_adjacent_secret(name, separator, value, is_quoted=is_quoted)
        case "argument" if separator[0] != "(" and not re.search(_SETTER_CALL, name.preceding_text):
            return False  # a list of names
        case "argument" if separator[0] == "(" and not re.search(r"(?i)(?:^|\.|set|with)pass\w+$", name.identifier):
            return values.is_key_like(value)
    return _is_assigned_secret(name, separator, value, is_quoted=is_quoted or separator.lastgroup != "assignment")


def _has_secret_shape(name: SecretName, value: str) -> bool:
    """Return whether `value` is a secret by its shape, where the context permits ordinary words too."""
    if name.kind == "password" and not name.has_suffix:
        return values.is_password_like(value) or values.is_key_like(value)
    if name.kind == "key":  # caches and object stores have keys too, which are usually composite
        return bool(re.fullmatch(r"[\w+=-]{20,}", value)) and values.is_key_like(value)
    if name.kind == "credential" or name.is_ambiguous or name.has_suffix:
        return values.is_key_like(value)
    is_secret = values.is_password_like(value) and len(value) >= 8 and not values.is_word_sequence(value)
    return is_secret or values.is_key_like(value)


def _is_sentence_secret(name: SecretName, separator: re.Match[str], value: str, *, is_quoted: bool) -> bool:
    """Return whether `value` is the secret in a sentence such as "the password for the replica is `value`"."""
    if separator[0].endswith(" to ") and not re.search(_CHANGE_VERB, name.preceding_text + separator[0]):
        return False  # "pass the password to ..."
    if _has_secret_shape(name, value):
        return True
    if name.kind != "password" or name.is_ambiguous or name.has_suffix or not _is_unnamed_literal(value):
        return False
    if is_quoted or separator.string.startswith("`", separator.end()):
        return len(value) >= 4 and not re.search(r"_|:$", value) and "|" not in separator[0]
    if re.fullmatch(r"[a-z]{8,}", value) and re.search(r" (?:is|was)(?: now| still)?:? $", separator[0]):
        ends_sentence = re.compile(r"[.!]?(?:\r?\n|\Z)|\. ").match(separator.string, separator.end() + len(value))
        return bool(ends_sentence) and not re.search(_PREDICATE_SUFFIX, value)
    return _is_camel_case_literal(value) or bool(re.fullmatch(r"\d{6,}|[A-Za-z]*[a-z][A-Z][a-z]+!", value))


def _is_adjacent_secret(name: SecretName, separator: re.Match[str], value: str, *, is_quoted: bool) -> bool:
    """Return whether `value` is a secret if only whitespace precedes it, as after an option or a directive."""
    if name.preceding_text.endswith(":") and name.identifier.islower():
        return False  # the metavariable in `-u key:secret URL`
    if separator[0] == ", " and not re.search(r"\w $", name.preceding_text):
        return False  # an item of a list: `tags: [password, windows11]`
    if name.kind == "credential" and name.identifier.lower() not in ("credential", "credentials"):
        return False  # a function or an option that takes a file
    if _has_secret_shape(name, value):
        is_hash = re.fullmatch(r"[0-9a-f]{7,12}|[0-9a-f]{40}", value)  # "token, 1a2b3c4" in a changelog
        return not (is_hash and separator[0].endswith(("(", ", ")))
    if not separator[0].isspace() or name.has_suffix or name.kind in ("key", "credential"):
        return False
    is_expression = not value.isalnum() and values.is_code(value)
    if not values.is_literal(value) or values.is_metavariable(value) or values.is_reference(value) or is_expression:
        return False
    is_option = name.identifier.startswith("-")
    if is_option or re.search(r"\b(?:ENV|[Ss]et[Ee]nv|setx) $", name.preceding_text):
        if values.is_password_like(value) and not values.is_word_sequence(value):
            return True
        is_command = not is_option or re.search(r" --?\w[\w-]*[ =][\w@.-]+ $", name.preceding_text)
        is_word = bool(is_command) and len(value) >= 6 and name.kind == "password"
        return not name.is_ambiguous and (is_quoted or is_word or bool(re.search(r"[a-z][A-Z]", value)))
    is_statement = name.identifier != name.identifier.lower() and not name.identifier.istitle()
    is_introduced = is_statement or re.search(r"(?i)\b(?:with|and|using|encrypted) (?:the )?$", name.preceding_text)
    return name.kind == "password" and bool(is_introduced) and (is_quoted or _is_camel_case_literal(value))


def _is_camel_case_literal(value: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+)+", value)) and not values.is_name_or_label(value)


def _is_unnamed_literal(value: str) -> bool:
    """Return whether `value` is a literal that does not name something else."""
    is_name = values.is_name_or_label(value) or values.is_code(value) or values.is_reference(value)
    return not is_name and values.is_literal(value)


def _is_assigned_secret(name: SecretName, separator: re.Match[str], value: str, *, is_quoted: bool) -> bool:
    if not values.is_literal(value) or (separator[0] == ":" and re.fullmatch(r"\d{1,4}(?:[:-]\d+)?", value)):
        return False  # the second case is a line number
    if values.is_random_string(value):
        return True
    if name.kind in ("key", "credential") or name.has_suffix:  # the name alone is not sufficient
        has_mixed_characters = re.fullmatch(r"(?=.*[a-z])(?=.*[\dA-Z])[\w!@#$%^&*+/=]+", value)
        is_generated = bool(has_mixed_characters) and not re.search("[a-z]{9}|_", value)
        return name.identifier.isupper() and is_generated and len(value) >= (16 if name.kind == "key" else 8)
    is_variable = _is_environment_variable(name, separator)
    if name.is_ambiguous and not (is_variable and name.kind == "token" and len(value) >= 12):
        is_long_word = len(value) >= 16 and value.isalpha() and (is_quoted or value.islower())
        if is_long_word:
            return not values.is_name_or_label(value)
        return values.is_password_like(value) and not values.is_word_sequence(value) and not _is_short_name(value)
    if is_variable:
        return not re.fullmatch(_LOOKUP, value) and (name.kind == "password" or not re.fullmatch(r"\d{1,5}", value))
    is_name = values.is_metavariable if separator.lastgroup in ("attribute", "element") else values.is_name_or_label
    if is_name(value) or (not is_quoted and _is_code(name, separator, value)):
        return False
    if name.kind == "secret" and values.is_word_sequence(value) and re.search(_RESOURCE_WORD, value):
        return False  # the name of a stored secret
    if re.search(r"\d|\w[!@#$%^&*]", value) and " " not in value:
        if name.kind == "password":
            return len(value) >= 4
        return len(value) >= 6 and not value.isdigit() and (is_quoted or not _is_short_name(value))
    if name.kind == "token" and len(value) < 10:
        return False
    return is_quoted or _is_setting_value(name, separator, value)


def _is_short_name(value: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{1,5}\d", value))


def _is_environment_variable(name: SecretName, separator: re.Match[str]) -> bool:
    """Return whether the assignment sets an environment variable, whose value is always a literal."""
    return name.identifier.isupper() and separator["assignment"] == "="


def _is_code(name: SecretName, separator: re.Match[str], value: str) -> bool:
    if name.identifier.startswith(("self.", "this.")):
        return True
    # In YAML, `jo.doe1985` is not an attribute access.
    is_literal = _is_whole_line(name, separator, value) and re.search(r"\d\d|\d[a-z]", value) and not value.isalnum()
    return not (is_literal and separator["assignment"] == ": ") and values.is_code(value)


def _is_setting_value(name: SecretName, separator: re.Match[str], word: str) -> bool:
    """Return whether `word` is the value of a setting, as in a line that is only `password: swordfish`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z-]{5,}=*", word):
        return False
    if separator["assignment"] == "=":
        return not separator.string.startswith((",", ")"), separator.end() + len(word))  # a keyword argument
    if separator["assignment"] == " = ":  # in code, the value would be a variable
        is_literal = name.identifier.isupper() or (name.kind == "password" and len(word) >= 8)
        return is_literal and not word.isupper() and _is_whole_line(name, separator, word)
    if name.kind == "password" and re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+){2,}", word):
        return not separator.string.startswith((",", " }"), separator.end() + len(word))  # an object literal
    if name.identifier.istitle():  # a label in prose
        return name.kind == "password" and len(word) >= 8 and "-" not in word and _is_whole_line(name, separator, word)
    return separator["assignment"] == ": " and _is_whole_line(name, separator, word)


def _is_whole_line(name: SecretName, separator: re.Match[str], value: str) -> bool:
    """Return whether the line has only `name` and `value`, apart from a list marker, backticks and a comment."""
    ends_line = re.compile(r"\)?(?:[ \t]+#|\r?\n|`|\Z)").match(separator.string, separator.end() + len(value))
    return bool(ends_line) and (not name.preceding_text.strip(" \t-*") or name.preceding_text.endswith("`"))
