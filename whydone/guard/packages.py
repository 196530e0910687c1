"""Find the packages that an import, a manifest line or an install command names."""

import re
from fnmatch import fnmatchcase

from whydone.guard.words import list_name_variants, split_words, stem_package_word

_MAX_LINE_LENGTH = 2000
_MANIFEST_NAMES = (
    "package.json", "deno.json", "requirements*.txt", "requirements*.in", "pyproject.toml", "setup.py", "setup.cfg",
    "Pipfile", "environment.y*ml", "Gemfile", "*.gemspec", "go.mod", "Cargo.toml", "*.gradle", "*.gradle.kts",
    "*.versions.toml", "pom.xml", "build.sbt", "Podfile", "Package.swift", "pubspec.yaml", "composer.json", "*.csproj",
    "mix.exs", "vcpkg.json", "conanfile.txt", "*.fsproj", "Directory.*.props",
)  # fmt: skip
_SCRIPT_EXTENSIONS = (".sh", ".bash", ".zsh", ".ps1", ".bat", ".mk", ".yml", ".yaml", ".ini", ".ipynb", ".tf")
# Each package manager, and the manifest that it edits. System package managers edit none.
_MANIFESTS_BY_PROGRAM = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "expo"), ("package.json",)),
    **dict.fromkeys(("pip", "pip3", "uv", "poetry", "pdm"), ("pyproject.toml", "requirements.txt")),
    **dict.fromkeys(("conda", "mamba", "micromamba"), ("environment.yml",)),
    **dict.fromkeys(("gem", "bundle"), ("Gemfile",)),
    **dict.fromkeys(("dart", "flutter"), ("pubspec.yaml",)),
    **dict.fromkeys(("apt", "apt-get", "apk", "brew", "dnf", "yum", "dotnet", "pipx"), ()),
    "deno": ("deno.json",),
    "pipenv": ("Pipfile",),
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "composer": ("composer.json",),
}
_INSTALL_COMMAND = (
    rf"(?<![\w.-])({'|'.join(_MANIFESTS_BY_PROGRAM)})"
    r"(?:\s++(?:-\S++(?:\s++(?!(?:add|install|i)\s)[^\s-]\S*+)?|workspace\s++\S++|pip|pub|global|tool|package)){0,4}"
    r"\s++(?:add(?:(?:\s++\S++)??\s++package(?=\s))?|install|i|get|require)\s++([^;&|#<>]*+)"
)
_QUOTED_IMPORT = (
    r"""(?:\bfrom|\bimport|\brequire|@use)\s*+\(?\s*+['"](?:package:|npm:)?(@[\w.-]++/[\w.-]++|\w[\w.-]*+)"""
)
_GO_IMPORT = r'^\s*+(?:import\s++)?(?:[\w.]++\s++)?"[\w-]++\.[\w.]++/([\w.-]++(?:/[\w.-]++)?)[\w./-]*+"\s*+$'
_DOTTED_IMPORT = (
    r"^\s*+(?:import(?:\s++static)?|from(?=\s++[\w.]++\s++import\b)|(?:pub\s++)?use|using|extern\s++crate)"
    r"""\s++(\w[\w.:\\]*+)(?!.*['"{].*['"])|^\s*+#\s*+include\s*+<(\w++)"""
)
_CONTAINER_IMAGE = r"^\s*+(?:FROM\s++(?:--\S++\s++)?|image:\s*+['\"]?)([\w./-]++(?::[\w.-]++)?)"
# In these namespaces the product's name comes later: com.squareup.retrofit2, androidx.room.
_DOMAIN_PREFIXES = ("com", "org", "io", "net", "dev", "co", "androidx", "kotlinx", "microsoft")
_QUOTED_PROSE = r'"[\w:,]++ [A-Za-z]++ [A-Za-z][^"]*+"|"[\w.]++"\.msg\b'  # or a linter's message that bans a package
_PROSE_KEY = (
    r"""(?i)\W*+(?:description|summary|keywords|name|authors?|license|homepage|url|module)\W++(?!.*\bmodule\b)"""
)


def find_packages(path: str, line: str) -> list[str]:
    """Return the packages that `line` of the file `path` depends on. An empty `path` means a shell command."""
    line, file_name = line[:_MAX_LINE_LENGTH], path.rpartition("/")[2]
    if any(fnmatchcase(file_name, name) for name in _MANIFEST_NAMES):
        if match := re.match(r"\[tool\.([\w-]++)", line):  # `[tool.ruff.lint.isort]` configures only Ruff
            return [match[1]]
        return [] if re.match(_PROSE_KEY, line) else re.findall(r"[\w@][\w@./:-]*+", re.sub(_QUOTED_PROSE, "", line))
    runs_commands = "." not in file_name or file_name.lower().endswith(_SCRIPT_EXTENSIONS) or "Dockerfile" in file_name
    if runs_commands and (installed_packages := parse_install_command(line)[1]):
        return installed_packages
    if file_name.endswith(".go"):
        return re.findall(_GO_IMPORT, line)
    if match := re.fullmatch(r"\s*+import (\w++(?:, *+\w++)++)\s*+", line):
        return re.findall(r"\w+", match[1])
    if match := re.match(_DOTTED_IMPORT, line):
        components = re.split(r"\W+", match[1] or match[2])
        return [".".join(components[: 3 if components[0].lower() in _DOMAIN_PREFIXES else 1])]
    is_container_file = "dockerfile" in file_name.lower() or file_name.endswith((".yml", ".yaml"))
    return re.findall(_CONTAINER_IMAGE if is_container_file else _QUOTED_IMPORT, line)


def parse_install_command(command: str) -> tuple[tuple[str, ...], list[str]]:
    """Return the names of the manifests that `command` edits, and the packages that it installs."""
    if not (match := re.search(_INSTALL_COMMAND, command[:_MAX_LINE_LENGTH])):
        return (), []
    arguments = (argument.strip("'\"") for argument in match[2].split())
    return _MANIFESTS_BY_PROGRAM[match[1]], [argument for argument in arguments if re.match(r"[\w@]", argument)]


def is_same_package(name: str, package: str) -> bool:
    """Whether `package` is `name`, apart from a version, an extra, a path into it, and `-` or `_`."""
    name, package = (text.lower().replace("_", "-") for text in (name, package))
    return package.startswith(name) and not re.match(r"[\w.-]", package[len(name) :])


def matches_package(product_name: str, package: str) -> bool:
    """Whether `package` belongs to the product: "Redux Toolkit" matches `@reduxjs/toolkit`, and "Day.js" `dayjs`."""
    package_words = split_words(package)
    components = {*package_words, *map(stem_package_word, package_words)}
    return any(components.issuperset(words) for words in list_name_variants(product_name))
