from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.guard.matcher import TextChange, find_new_matches
from whydone.guard.patterns import Pattern, get_pattern_error
from whydone.guard.words import collect_words
from whydone.index.pattern_table import build_pattern_table


def find_line_numbers(pattern_text, text, path="src/app.ts", removed_text="", **pattern_fields):
    change = TextChange(path=path, text=text, removed_text=removed_text)
    return [match.line_number for match in find_new_matches(Pattern(text=pattern_text, **pattern_fields), [change])]


@pytest.mark.parametrize(
    ("pattern", "line", "is_match"),
    [
        ("pool.query(", "await POOL . query (sql)", True),
        ("pool.query(", "await carpool.query(sql)", False),
        ("pool.query(", "pool.queryAll(sql)", False),
        ("npm install", "pnpm install", False),
        ("sameSite: 'strict'", '{"sameSite":"Strict"}', True),
        ("sameSite: ‘strict’", "sameSite:\u00a0`strict`", True),
        ("node:*-alpine", "image = 'node:26-alpine'", True),
        ("env.FLAG_*", "if (env.FLAG_NEW_CART) {", True),
        ("use*Store", "useCartStore()", True),
        ("use*Store", "reuseCartStore()", False),
        ("cache.get(*postcode", "postcode = cache.get(key)", False),
        ("a.b", "aXb", False),
        ("SELECT *", "SELECT id FROM t", False),
        ("SELECT *", "db.run('select * from t')", True),
        ('HOSTS = ["*"]', 'HOSTS = ["example.com"]', False),
        (r"count(\*)", "count(id)", False),
        ("git push --force", "run('git push --force-with-lease')", False),
        ("git push --force", "run('git push --force -u origin')", True),
        ("@ts-ignore", "// @ts-ignore", True),
        ("кэш", "const x = КЭШ", True),
    ],
)
def test_pattern_is_literal_on_whole_words_ignoring_case_spaces_and_quotes(pattern, line, is_match):
    assert find_line_numbers(pattern, f"start()\n{line}\n") == ([2] if is_match else [])


def test_wildcard_does_not_cross_lines():
    assert find_line_numbers("useEffect(*fetch(", "useEffect(() => {\n  fetch(url)\n})") == []


@pytest.mark.parametrize(
    ("path", "text", "expected_line_numbers"),
    [
        ("a.ts", "// moment is slow\nrun() // unlike moment\n/* not\n moment */", []),
        ("a.ts", "get('https://example.com'); moment()", [1]),
        ("a.py", 'def run():\n    """Unlike\n    moment."""\n    return 1  # moment', []),
        ("a.py", 'op.execute(\n    """\n    DROP moment\n    """\n)', [3]),
        ("a.c", "#include <moment.h>", [1]),
        ("a.sql", "-- moment\nSELECT moment", [2]),
        ("a.yml", "# moment\r\nkey: moment\r\n", [2]),
        ("a.html", "{# unlike\n moment #}\n{{ moment }}", [3]),
        ("a.csproj", '<!--\n  moment\n-->\n<Reference Include="moment" />', [4]),
        ("a.csproj", "<!-- unclosed\nmoment\n<!-- closed -->", [2]),
        ("a.php", "/**\n * Never moment().\n */\nmoment();", [4]),
        ("a.razor", "@* unlike\n moment *@\n@moment", [3]),
        ("a.blade.php", "{{-- {{ moment() }} --}}\n{{ moment() }}", [2]),
        ("a.html.erb", "<%# moment %>\n<%= moment %>", [2]),
        ("a.html", "{{!moment}}", [1]),
        (".npmrc", "# moment\nkey=moment", [2]),
        ("a.ts", "// filler\n" * 2500 + "/*\nmoment\n*/\nmoment()", [2504]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_matcher_ignores_comments(path, text, expected_line_numbers):
    assert find_line_numbers("moment", text, path) == expected_line_numbers


@pytest.mark.parametrize(
    "path",
    ["README.md", "docs/a.rst", "notes.txt", "CHANGELOG", ".whydone/config.json", "pnpm-lock.yaml", "vendor/a.js"],
)
def test_matcher_ignores_prose_journal_locks_and_vendored_code(path):
    assert find_line_numbers("moment", "moment", path) == []


@pytest.mark.parametrize(
    ("path", "text", "expected_line_numbers"),
    [
        ("a.py", 'fail("moment is no longer supported")', []),
        ("a.ts", "it('does not load moment', () => {})", []),
        ("a.ts", "log('we start the job', moment())", [1]),
        ("a.py", 'log(f"we start the job at {moment()}")', [1]),
        ("a.py", 'run("SELECT moment FROM t WHERE a IS NOT NULL")', [1]),
        ("ruff.toml", '[lint.banned-api]\n"a".msg = ""\n"moment".msg = ""\n[other]\nx = "moment"', [5]),
        ("deny.toml", '[bans]\ndeny = [\n  "moment",\n]', []),
        ("a.js", "rules = {\n  'no-restricted-imports': [\n    'moment',\n  ],\n  parser: 'moment',\n}", [5]),
        ("a.js", "// eslint-disable-next-line no-restricted-imports\n  load('moment')", [2]),
        ("a.js", "load('moment') // eslint-disable-line no-restricted-imports", [1]),
        ("a.tf", 'removed {\n  from = moment.a\n}\nresource "moment" "b" {}', [4]),
        ("go.mod", "require (\n\ta.io/moment v1 // indirect\n\tb.io/moment v1\n)", [3]),
        ("renovate.json", '{\n  "ignoreDeps": [\n    "moment"\n  ],\n  "extends": ["moment"]\n}', [5]),
        ("composer.json", '{\n  "conflict": {\n    "a/moment": "*"\n  },\n  "require": {"b/moment": "1"}\n}', [5]),
        ("a.php", "function down()\n{\n  moment();\n}\nfunction up()\n{\n  moment();\n}", [7]),
        ("a.py", "def downgrade():\n    moment()\ndef download():\n    moment()", [4]),
        ("a.vue", "<p>This will take a moment.</p>\n<p>It is now {{ moment() }}</p>", [2]),
        ("dependabot.yml", "ignore:\n  - dependency-name: moment", []),
        ("pom.xml", "<exclusion>\n  <id>moment</id>\n</exclusion>\n<id>moment</id>", [4]),
        ("build.gradle.kts", 'exclude(group = "moment")\napi("moment")', [2]),
    ],
)
def test_matcher_ignores_messages_and_ban_lists(path, text, expected_line_numbers):
    assert find_line_numbers("moment", text, path) == expected_line_numbers


@pytest.mark.parametrize(
    ("pattern", "path", "line", "is_match"),
    [
        ("eval(", "ci.yml", """- run: "! grep -rn --include=*.js 'eval(' src\"""", False),
        ("@ts-ignore", "lint.sh", "rg -q '@ts-ignore' && exit 1", False),
        ("moment", "lint.sh", "grep -q moment package.json || npm i moment", True),
        ("grep -P", "lint.sh", "grep -P 'a+' file", True),
        ("moment", "a.rb", "names.grep moment", True),
        ("moment", "a.ts", "expect(bundle).not.toContain('moment')", False),
        ("moment", "a.ts", "expect(moment()).not.toBe('today')", True),
        ("moment", "a.ts", "expect(bundle).toContain('moment')", True),
        ("FOR UPDATE", "A.cs", 'Assert.DoesNotContain("FOR UPDATE", sql);', False),
        ("moment", "A.cs", 'types.ShouldNot().HaveDependencyOn("Moment");', False),
        ("moment", "a.py", 'self.assertNotIn("moment", names)', False),
        ("moment", "a.py", 'assert "moment" not in names', False),
        ("moment", "a.rb", "expect(names).not_to include('moment')", False),
        ("moment", "A.java", 'assertNotNull(load("moment"));', True),
        ("celery", "a.sql", "DROP TABLE IF EXISTS celery.tasks;", False),
        ("celery", "A.cs", 'builder.DropTable(name: "Task", schema: "celery");', False),
        ("celery", "a.rb", "drop_table :celery", False),
        ("celery", "a.sql", "DROP TABLE celery; CREATE TABLE celery (id int);", True),
        ("CASCADE", "a.sql", "DROP TABLE users CASCADE;", True),
        ("DROP TABLE users", "a.sql", "DROP TABLE users;", True),
        ("drop_column(", "a.py", 'op.drop_column("users", "age")', True),
        ("moment", "ci.yml", "- name: Check that moment is absent", False),
        ("moment", "play.yml", "  name: moment", True),
        ("moment", "a.js", "  name: await new Moment,", True),
    ],
)
def test_matcher_ignores_operand_of_search_negative_assertion_drop_or_label(pattern, path, line, is_match):
    assert find_line_numbers(pattern, line, path) == ([1] if is_match else [])


@pytest.mark.parametrize(
    ("header", "expected_line_numbers"),
    [
        ("// <auto-generated />", []),
        ("/* @generated */", []),
        ("// Code generated by protoc. DO NOT EDIT.", []),
        ("write('// @generated')", [2]),
        ("// Reads @generated files", [2]),
        ("\n" * 5 + "// @generated", [7]),
    ],
)
@pytest.mark.parametrize(("pattern", "line"), [("moment", "moment()"), ("@ts-ignore", "// @ts-ignore")])
def test_matcher_ignores_file_with_generated_header(pattern, line, header, expected_line_numbers):
    assert find_line_numbers(pattern, f"{header}\n{line}") == expected_line_numbers


@pytest.mark.parametrize(
    ("path", "paths", "expected_line_numbers"),
    [("web/.gitignore", (), []), (".gitignore", (".gitignore",), [1]), ("bin/ignore", (), [1])],
)
def test_pattern_applies_to_ignore_file_only_through_paths(path, paths, expected_line_numbers):
    assert find_line_numbers("moment", "moment/", path, paths=paths) == expected_line_numbers


def test_pattern_of_several_words_matches_in_message():
    assert find_line_numbers("try again", "alert('It failed, please try again')") == [1]


@pytest.mark.parametrize(
    ("text", "expected_line_numbers"),
    [
        ("RUN apt-get update \\\n && apt-get install -y \\\n  curl \\\n  redis \\\n  git", [4]),
        ("RUN apt-get install -y curl \\\n && rm -r \\\n  redis", []),
    ],
)
def test_package_pattern_matches_continued_install_command(text, expected_line_numbers):
    assert find_line_numbers("redis", text, "Dockerfile", is_package=True) == expected_line_numbers


def test_matcher_treats_requirements_file_as_code():
    assert find_line_numbers("moment", "moment==1", "requirements-dev.txt") == [1]


@pytest.mark.parametrize(
    ("removed_text", "text", "expected_line_numbers"),
    [
        ("moment()", "other()", []),
        ("moment()\nother()", "other()\n    moment()", []),
        ('"moment": "1"', '"moment": "2"', []),
        ("moment(1)", "moment(1)\nmoment(2)", [2]),
        ("a(moment)", "a(moment, 1)\nb(moment)", [2]),
        ("moment(1)", "moment(1)\nmoment(1)", [2]),
        ("// moment(1)", "moment(1)", [1]),
    ],
)
def test_matcher_counts_only_additional_matches(removed_text, text, expected_line_numbers):
    assert find_line_numbers("moment", text, removed_text=removed_text) == expected_line_numbers


def test_matcher_ignores_line_moved_to_another_file():
    changes = [
        TextChange(path="new.ts", text="moment(1)"),
        TextChange(path="old.ts", text="", removed_text="moment(1)"),
    ]
    assert find_new_matches(Pattern(text="moment"), changes) == []


def test_paths_limit_pattern_to_files_and_to_installs_into_their_manifest():
    pattern = Pattern(text="redis", paths=("api/**",))
    changes = [
        TextChange(path="api/a.ts", text="redis()"),
        TextChange(path="web/a.ts", text="redis()"),
        TextChange(path="", text="npm i redis", directory="api/"),
        TextChange(path="", text="npm i redis", directory="web/"),
        TextChange(path="", text="docker run redis", directory="api/"),
    ]
    assert [match.change for match in find_new_matches(pattern, changes)] == [changes[0], changes[2]]


@pytest.mark.parametrize(
    ("product", "path", "line", "is_match"),
    [
        ("Day.js", "a.ts", "import dayjs from 'dayjs/esm'", True),
        ("Redux Toolkit", "a.js", 'const x = require("@reduxjs/toolkit")', True),
        ("Tailwind", "package.json", '"tailwindcss": "^4"', True),
        ("moment", "package.json", '"description": "Wait a moment"', False),
        ("moment", "a.ts", "import x from './moment'", False),
        ("moment", "a.ts", "const moment = now()", False),
        ("MongoDB", "a.py", "from pymongo import MongoClient", True),
        ("Celery", "a.py", "from app.tasks import celery", False),
        ("Celery", "", "python -m pip install -U 'celery[redis]>=5'", True),
        ("Celery", "", "pnpm --filter web add celery", True),
        ("requests", "pyproject.toml", 'markers = ["network: makes real requests"]', False),
        ("Redis", "a.py", 'fail("run pip install psycopg redis")', False),
        ("requests", "a.py", "import os, requests", True),
        ("isort", "pyproject.toml", "[tool.ruff.lint.isort]", False),
        ("isort", "pyproject.toml", "[tool.isort]", True),
        ("Polly", "Directory.Packages.props", '<PackageVersion Include="Polly" />', True),
        ("Polly", "", "dotnet add src/Polly package Other", False),
        ("Polly", "", "dotnet add src/Api package Polly", True),
        ("Polly", "", "dotnet package add Polly", True),
        ("Koin", "A.kt", "import org.koin.dsl.module", True),
        ("Retrofit", "build.gradle.kts", 'implementation("com.squareup.retrofit2:retrofit:3")', True),
        ("Gin", "a.go", '\t"github.com/gin-gonic/gin"', True),
        ("JSON", "a.go", '\t"encoding/json"', False),
        ("tokio", "a.rs", "use tokio::sync::Mutex;", True),
        ("Alpine", "Dockerfile", "FROM node:26-alpine AS build", True),
    ],
)
def test_package_pattern_matches_imports_manifests_and_installs(product, path, line, is_match):
    assert find_line_numbers(product, line, path, is_package=True, is_derived=True) == ([1] if is_match else [])
    assert not is_match or is_selected(Pattern(text=product, is_package=True), line)


def is_selected(pattern, text):
    keys = [" ".join(words) + " " for words in pattern.required_words]
    index = mock.Mock(list_label_values=lambda _label: keys)
    return bool(build_pattern_table(index).select_keys(collect_words(text)))


FRAGMENTS = st.lists(
    st.sampled_from(["ab", "Cd", "_", "é", "İ", "Σ", "*", " ", ".", "(", "'", "“", "\u00a0", "7"]), max_size=8
)


@given(FRAGMENTS.map("".join), FRAGMENTS.map("".join), FRAGMENTS.map("".join))
def test_index_key_selects_every_text_that_matches(pattern_text, filler, suffix):
    text = f"{pattern_text.replace('*', filler)} {suffix}"
    if not get_pattern_error(pattern_text) and find_line_numbers(pattern_text, text, path=""):
        assert is_selected(Pattern(text=pattern_text), text)


@given(st.text(max_size=30))
def test_valid_pattern_matches_its_own_text(pattern_text):
    if not get_pattern_error(pattern_text) and not {"*", "\0"} & {*pattern_text} and "\n" not in pattern_text:
        assert find_line_numbers(pattern_text, pattern_text, path="") == [1]
