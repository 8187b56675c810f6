"""Which files can hold a floor and how each is read, by their names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from pawl.checks.coverage_ratchet.options import Options
from pawl.core.run import Run
from pawl.text import roles
from pawl.text.languages import interpreter_tags, language_of
from pawl.text.lines import decode
from pawl.text.paths import ending_of, folder_of, name_of

# Beside the syntaxes of `text.config`, a file may be one of these.
SHELL = "shell"  # Commands, line by line: a shell script, a Makefile, a justfile.
PROGRAM = "program"  # A gate in any other language.
NUMBERS = "numbers"  # Plain text with a number, or with a name and a number on each line.

# For each syntax, its endings, and what the name of a tool's file holds if that is restricted.
_TOOL_FILES = (
    ("toml", "toml", ""),
    ("yaml", "yml yaml", ""),
    ("ini", "ini cfg rc coveragerc", ""),
    ("ini", "properties", "gradle."),
    ("json", "json json5 dist nycrc c8rc", "package.json composer.json jest nyc c8 infection."),
    ("javascript", "js mjs cjs ts mts cts", "jest. vitest. vite. nyc.config"),
    ("xml", "xml", "pom."),
    ("xml", "csproj fsproj vbproj props targets", ""),
    ("gradle", "gradle kts", "gradle"),
    ("ruby", "rb simplecov", "helper.rb simplecov coverage.rb env.rb"),
    ("python", "py", "noxfile. tasks. dodo. duties."),
    (SHELL, "sh bash zsh ps1 bat cmd mk make just justfile", ""),
)
_TOOL_FILES_BY_ENDING = {
    ending: (syntax, starts.split())
    for syntax, endings, starts in _TOOL_FILES
    for ending in endings.split()
}
_SCRIPT_NAMES = ("makefile", "gnumakefile", "justfile", "jenkinsfile", "dockerfile", "cmakelists")
_MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "package.json", "composer.json"),
    *("go.mod", "Cargo.toml", "pom.xml", "CMakeLists.txt", "Makefile"),
)
_DATA_SYNTAXES = {
    **dict.fromkeys(("json", "jsonc", "json5"), "json"),
    **dict.fromkeys(("yml", "yaml"), "yaml"),
    **dict.fromkeys(("ini", "cfg", "conf", "properties", "env"), "ini"),
    **dict.fromkeys(("xml", "props", "csproj"), "xml"),
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "mts", "cts"), "javascript"),
    "toml": "toml",
}
_TOOLING_FOLDER = (
    r"(?:^|/)(?:\.git\w+|\.\w*ci|_?scripts?|tool(?:s|ing)?|ci|bin|hack|build|conf(?:igs?)?)/"
)
_CI_FILE = r"(?:^|/)(?:\.[^/]|ci/|jenkinsfile|[^/]*(?:pipeline|taskfile|build|action\.))"
COVERAGE_IN_NAME = r"(?<!dis)(?<!re)(?<!un)cov(?:erage|er(?![yeis])|(?![aeio]))"
_SETTINGS_NAME = r"cov|thresh|limit|floor|config|shared|base|preset|const|quality|gate"
_THRESHOLD_FILE = r"\.?(?:coverage[-_](?:thresholds?|floor)|min-coverage)(?:\.txt|\.json)?"


def syntax_of(path: str) -> str | None:
    """How to read the file, when its name allows that it holds a floor."""
    name = name_of(path).lower()
    ending = ending_of(path)
    if is_threshold_file(path):
        return data_syntax_of(path)
    if ending in _TOOL_FILES_BY_ENDING:
        syntax, starts = _TOOL_FILES_BY_ENDING[ending]
        parts = f".{name}".replace("-", ".").replace("_", ".")
        if not starts or any(f".{start}" in parts for start in starts):
            return syntax
    if "coveragerc" in name:
        return "ini"
    language = language_of(path)
    if language and ending != "txt":
        return PROGRAM if language.is_code and _may_be_gate_program(path) else None
    is_bare = not ending and name == name_of(path)
    return SHELL if is_bare or name.partition(".")[0] in _SCRIPT_NAMES else None


def syntax_by_content(path: str, data: bytes) -> str | None:
    """As `syntax_of`, but a file with no ending must show that it is a script."""
    name = name_of(path).lower()
    if syntax_of(path) == "ruby" and _may_be_gate_program(path) and "SimpleCov" not in decode(data):
        return PROGRAM
    if "." in name or name in _SCRIPT_NAMES or is_threshold_file(path):
        return syntax_of(path)
    first_line = decode(data[:200])
    if first_line.startswith("#!"):
        is_shell = not {"shell", "powershell"}.isdisjoint(interpreter_tags(first_line.encode()))
        return SHELL if is_shell else PROGRAM
    is_among_scripts = name_of(folder_of(path)) in ("scripts", "script", ".husky", ".githooks")
    return SHELL if is_among_scripts and "\0" not in first_line else None


def _may_be_gate_program(path: str) -> bool:
    """Most programs are the product. A gate lies among the tooling, or is named as one."""
    path = path.lower()
    if is_among_tooling(path):
        return True
    if "cov" not in path or not re.search(COVERAGE_IN_NAME, path):
        return False
    return "/" not in path or bool(re.search("check|gate|thresh|enforce|verify|ratchet", path))


def is_among_tooling(path: str) -> bool:
    return _is_tooling_folder(folder_of(path))


@cache
def _is_tooling_folder(folder: str) -> bool:
    return bool(re.search(_TOOLING_FOLDER, f"{folder}/"))


def data_syntax_of(path: str) -> str:
    """How to read a file that a gate names, or that a rule in the settings does."""
    return _DATA_SYNTAXES.get(ending_of(path), NUMBERS)


def is_threshold_file(path: str) -> bool:
    """Whether its name alone says that it holds floors, as `.coverage-threshold` does."""
    return "coverage" in path and bool(re.fullmatch(_THRESHOLD_FILE, name_of(path)))


def is_manifest(path: str) -> bool:
    """Whether the file makes its folder a project."""
    return path.endswith(_MANIFESTS) and name_of(path) in _MANIFESTS


def is_ci_file(path: str) -> bool:
    """Whether a service or a git hook runs it, with no other file calling it."""
    return bool(re.search(_CI_FILE, path.lower())) and ending_of(path) not in ("sh", "py", "js")


def may_hold_commands(path: str) -> bool:
    syntax = syntax_of(path)
    if syntax == "yaml":
        return is_ci_file(path)
    return syntax in (SHELL, "python") or is_manifest(path)


def may_hold_data(path: str) -> bool:
    """Whether a gate could read numbers from a file of this name."""
    name = name_of(path).lower()
    if "lock" in name:
        return False
    if data_syntax_of(path) == NUMBERS:
        return ending_of(name[1:]) in ("", "txt", "csv", "tsv")
    return data_syntax_of(path) != "javascript" or bool(re.search(_SETTINGS_NAME, path.lower()))


def is_the_projects(path: str) -> bool:
    """Whether the file is neither someone else's, nor an example, nor a test."""
    name = name_of(path).lower()
    if roles.has_role(path, roles.VENDORED, roles.FIXTURE, roles.SAMPLE, roles.GENERATED):
        return False
    # A package may be called `docs` too, so only the top-level folder counts.
    if "/" in path and roles.DOCS in roles.folder_roles(path.partition("/")[0]):
        return False
    is_test = roles.has_role(name, roles.TEST) and "config" not in name
    return not (is_test or "example" in name or "sample" in name)


def is_candidate(path: str) -> bool:
    return syntax_of(path) is not None and is_the_projects(path)


def candidates(run: Run[Options], paths: Iterable[str]) -> list[str]:
    """A hook's `files:` narrows what is reported, but a floor depends on its siblings too."""
    found = []
    for path in filter(syntax_of, paths):
        if (is_the_projects(path) or run.user_selected(path)) and not run.is_excluded(path):
            found.append(path)
    return sorted(found)
