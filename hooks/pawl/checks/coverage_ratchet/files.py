"""Which files can hold a floor, and which of them a change can affect.

This runs on every commit, so it goes by names first, then by literal text, and parses nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pawl.checks.coverage_ratchet.options import Options
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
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
_THRESHOLD_FILE = r"\.?(?:coverage[-_](?:thresholds?|floor)|min-coverage)(?:\.txt|\.json)?"


def syntax_of(path: str) -> str | None:
    """How to read the file, when its name allows that it holds a floor."""
    name = name_of(path).lower()
    ending = ending_of(path)
    if is_threshold_file(path):
        return data_syntax_of(path)
    parts = f".{name}".replace("-", ".").replace("_", ".")
    for syntax, endings, starts in _TOOL_FILES:
        if ending not in endings.split():
            continue
        if not starts or any(f".{start}" in parts for start in starts.split()):
            return syntax
    if "coveragerc" in name:
        return "ini"
    language = language_of(path)
    if language and ending != "txt":
        return PROGRAM if language.is_code and _may_be_gate_program(path) else None
    is_bare = not ending and name == name_of(path)
    return SHELL if is_bare or name.partition(".")[0] in _SCRIPT_NAMES else None


def _may_be_gate_program(path: str) -> bool:
    """Most programs are the product. A gate lies among the tooling, or is named as one."""
    path = path.lower()
    if re.search(_TOOLING_FOLDER, path):
        return True
    if "cov" not in path or not re.search(COVERAGE_IN_NAME, path):
        return False
    return "/" not in path or bool(re.search("check|gate|thresh|enforce|verify|ratchet", path))


def data_syntax_of(path: str) -> str:
    """How to read a file that a gate names, or that a rule in the settings does."""
    return _DATA_SYNTAXES.get(ending_of(path), NUMBERS)


def is_threshold_file(path: str) -> bool:
    """Whether its name alone says that it holds floors, as `.coverage-threshold` does."""
    return "coverage" in path and bool(re.fullmatch(_THRESHOLD_FILE, name_of(path)))


def is_manifest(path: str) -> bool:
    """Whether the file makes its folder a project."""
    return name_of(path) in _MANIFESTS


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


def _is_the_projects(path: str) -> bool:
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
    return syntax_of(path) is not None and _is_the_projects(path)


def candidates(run: Run[Options], paths: Iterable[str]) -> list[str]:
    """A hook's `files:` narrows what is reported, but a floor depends on its siblings too."""
    found = []
    for path in filter(syntax_of, paths):
        if (_is_the_projects(path) or run.user_selected(path)) and not run.is_excluded(path):
            found.append(path)
    return sorted(found)


# The prefilter

#: A file past the size limit blocks the check only if it holds one of these.
FLOOR_WORDS = (
    *("fail_under", "fail-under", "--cov", "coveragethreshold", "check-coverage", "-coverprofile"),
    *("minimum_coverage", "jacoco", "kover", "--min-msi", "\nthreshold:", "coverage:\n"),
)
# A file with one of these in its name matters even when it is empty or names no tool.
_TELLING_NAMES = (
    *("pytest.", "jest.config", "vitest.config", "nyc", "c8rc", "infection", "tarpaulin"),
    *("pom.xml", "gradle.properties"),
)
COMMAND_WORDS = (
    *("cov", "kover", "jacoco", "fail-under", "fail_under", "min-msi", "min_msi", "threshold"),
    *("pytest", "py.test", "jest", "vitest", "nyc", "c8 ", '"c8"', "bun test", "tarpaulin"),
    *("pest ", "artisan test", "infection", "dotnet test", "dotnet msbuild", "mvn"),
)
_GRADLE_WORDS = ("cov", "kover", "jacoco", "ext.", "ext {", "violationrules")
_REPORT_WORDS = (
    *("lcov", "jacoco", "cobertura", "clover", "line-rate", "percent_covered", "-cover", "--cov"),
    *("coverprofile", "tool cover", "coverage.", "coverage-", "coverage report", " coverage"),
)
_LARGEST_GATE_PROGRAM = 200_000  # Anything larger is a bundle.


def may_hold_floor(path: str, text: str) -> bool:
    syntax = syntax_of(path)
    name = name_of(path).lower()
    text = f"\n{text.lower()}"
    if syntax == PROGRAM:
        is_on_topic = "cov" in path.lower() or _holds_any(text, _REPORT_WORDS)
        return is_on_topic and len(text) < _LARGEST_GATE_PROGRAM
    if syntax == "ruby":
        return "simplecov" in text or "cov" in name
    if "cov" in name or _holds_any(name, _TELLING_NAMES):
        return True
    if syntax == "yaml" and not is_ci_file(path):
        # Most YAML is data, often large, in which a tool's name means something else.
        return _holds_any(text, FLOOR_WORDS)
    text = text.replace("scover", "").replace("recover", "")
    return _holds_any(text, _GRADLE_WORDS if syntax == "gradle" else COMMAND_WORDS)


def is_likely_to_hold_floor(path: str, text: str) -> bool:
    name = name_of(path).lower()
    return _holds_any(name, ("cov", *_TELLING_NAMES)) or _holds_any(text.lower(), FLOOR_WORDS)


def _holds_any(text: str, words: Iterable[str]) -> bool:
    return any(word in text for word in words)


def syntax_by_content(path: str, start: bytes) -> str | None:
    """As `syntax_of`, but a file with no ending must show that it is a script."""
    name = name_of(path).lower()
    if syntax_of(path) == "ruby" and b"impleCov" not in start and _may_be_gate_program(path):
        return PROGRAM
    if "." in name or name in _SCRIPT_NAMES or is_threshold_file(path):
        return syntax_of(path)
    first_line = decode(start[:200])
    if first_line.startswith("#!"):
        is_shell = not {"shell", "powershell"}.isdisjoint(interpreter_tags(first_line.encode()))
        return SHELL if is_shell else PROGRAM
    is_among_scripts = name_of(folder_of(path)) in ("scripts", "script", ".husky", ".githooks")
    return SHELL if is_among_scripts and "\0" not in first_line else None


# What a change can affect

# What most edits of manifests and workflows change: dependencies, versions and comments.
_DEPENDENCY = r'"[@\w./-]++": "(?:workspace:|[\^~]\d|\d++\.\d++\.)|"\w[\w.\[\],-]*+ ?[<>=~]='
_INERT = (
    rf'(?m)^[ \t]*+(?:(?:{_DEPENDENCY})[^"\n]*+",?|#(?![!>]).*)\n'
    r"|(?<![\d.])\d++\.\d++\.\d++|[@#] ?v\d[\d.]*+|@[0-9a-f]{40}"
)
#: What a line that calls a task or a script holds, in lower case.
CALL_WORDS = (
    r"\b(?:make|npm|yarn|pnpm|bun|just|task|tox|nox|hatch|pdm|poe|composer)\b"
    r"|\./|scripts?/|\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1)\b"
)
_FORGIVING_SETTING = (
    r"(?m)^\W*(?:continue.?on.?error|allow_failure|ignore_|soft_fail|shell:|when:|\|\|)"
    r"|^\W*(?:if|condition|enabled):.*(?:false|\b0\b)|\.outcome|pipefail|set \+e|--no-cov"
)
_FORGIVING_OPERATOR = r"\||; ?(?:true|:|exit 0)| -i\b| --ignore-errors|^[\s@]*-[\w$.@]"
# A file is borrowed when a gate reads it, imports it or is a symbolic link to it.
_NUMBER_AS_VALUE = r"""(?m)(?:^|[:=,]|^\S+\s)[ \t"']*\d{1,3}(?:\.\d+)?[%"' \t]*(?:[,;}#]|$)"""
_TOPIC = rf"{COVERAGE_IN_NAME}|thresh|fail.under|floor|(?<![a-z])min|baseline|limit|branches"
_SETTINGS_NAME = r"cov|thresh|limit|floor|config|shared|base|preset|const|quality|gate"
_TINY = 200
_SMALL = 4000
# The files in which to look for the name of a borrowed one.
_BORROWERS = [
    f":(icase){glob}"
    for glob in (
        *("*.sh", "*.bash", "*.ps1", "*.mk", "*.yml", "*.yaml", "*.toml", "*.ini", "*.gradle*"),
        *("*makefile", "*justfile", "*package.json", "*.config.*", "*rc", "*rc.json", "*cov*"),
        *("*script*/*", "*ci/*", "*tools/*", ".*/*"),
    )
]


class Affected(NamedTuple):
    #: The files whose floors the change may have moved.
    gates: list[str]
    #: The files in which it may have forgiven a call to a gate.
    callers: list[str]
    #: The changed files that some of those gates may read.
    borrowed: list[str]


def affected(run: Run[Options]) -> Affected:
    changed = sorted(run.changed or ())
    own = set(candidates(run, changed))
    found = Affected([], [], [])
    for path in changed:
        may_be_borrowed = _may_be_borrowed(path)
        if path not in own and not may_be_borrowed:
            continue
        old, new = _comparable_text(run.base, path), _comparable_text(run.target, path)
        if old is None or new is None:
            found.gates.extend(own & {path})
            continue
        is_added_or_deleted = (path in run.base) != (path in run.target)
        if old == new and not is_added_or_deleted:
            continue
        lines = "\n".join(set(old.split("\n")) ^ set(new.split("\n"))).lower()
        if path in own and (may_hold_floor(path, old) or may_hold_floor(path, new)):
            found.gates.append(path)
        if path in own and old and new and _may_forgive(path, lines):
            found.callers.append(path)
        if may_be_borrowed and old and _may_lend_floor(path, old, lines):
            found.borrowed.append(path)
    return found._replace(gates=sorted({*found.gates, *_borrowers(run, found.borrowed)}))


def _comparable_text(snapshot: Snapshot, path: str) -> str | None:
    """Its text without what cannot move a floor.

    None for a file that cannot be read here, and for a symbolic link.
    """
    try:
        if snapshot.resolve_links([path]).get(path, path) != path:
            return None
        return re.sub(_INERT, "", snapshot.text(path))
    except TooLarge as error:
        return None if syntax_by_content(path, error.start) else ""
    except CannotCheck:
        return None


def _may_forgive(path: str, changed_lines: str) -> bool:
    if not may_hold_commands(path):
        return False
    calls = [line for line in changed_lines.split("\n") if re.search(CALL_WORDS, line)]
    is_forgiven_in_line = any(re.search(_FORGIVING_OPERATOR, line) for line in calls)
    return is_forgiven_in_line or bool(re.search(_FORGIVING_SETTING, changed_lines))


def _may_be_borrowed(path: str) -> bool:
    """Whether a gate could read, import or link to a file of this name."""
    if "/workflows/" in path or syntax_of(path) == "javascript" or name_of(path) == "Makefile":
        return False
    is_script = (
        data_syntax_of(path) == "javascript"
        or syntax_of(path) == SHELL
        or ("/" in path and ending_of(path) == "py")
    )
    is_tooling = is_script and ("/" not in path or re.search(_TOOLING_FOLDER, path))
    return bool(is_tooling or may_hold_data(path)) and _is_the_projects(path)


def _may_lend_floor(path: str, text: str, changed_lines: str) -> bool:
    """In a small file any number may be a floor. In a large one, its line or the path must say."""
    is_small = len(text) < _SMALL and not is_manifest(path)
    context = f"{path} {text}".lower() if is_small else f"{name_of(path).lower()} {changed_lines}"
    if is_small and syntax_of(path) != SHELL and re.search("coverage|fail_under", context):
        return True
    is_on_topic = len(text) < _TINY or re.search(_TOPIC, context)
    return bool(is_on_topic and re.search(f"{_NUMBER_AS_VALUE}|--(?:no-)?cov", changed_lines))


def _borrowers(run: Run[Options], paths: list[str]) -> list[str]:
    """The candidates that name one of the files, or are symbolic links to one."""
    if not paths:
        return []
    names = set()
    for path in paths:
        is_module = data_syntax_of(path) in ("javascript", "json")  # Imported without its ending.
        names.add(name_of(path))
        names.add(f"/{name_of(path).rpartition('.')[0]}" if is_module else name_of(path))
    mentions = candidates(run, run.target.search(names, _BORROWERS))
    links = run.target.resolve_links(candidates(run, run.target.symlinks()))
    linking = [link for link, target in links.items() if target in paths]
    return linking + [path for path in mentions if _may_hold_floor_in(run.target, path)]


def _may_hold_floor_in(snapshot: Snapshot, path: str) -> bool:
    text = _comparable_text(snapshot, path)
    return text is not None and may_hold_floor(path, text)
