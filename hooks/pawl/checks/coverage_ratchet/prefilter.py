"""Which files may hold a floor by their text, and which of those a change can affect.

This runs on every commit, so it parses nothing.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pawl.checks.coverage_ratchet import files
from pawl.checks.coverage_ratchet.options import Options
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text.paths import ending_of, name_of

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
#: Only the script can tell whether `ci/gate.sh 80` is about coverage.
SCRIPT_WITH_NUMBER = r"\.(?:sh|py|[cm]?js) .{0,80}?(?<=[ =])\d\d\b"
_LARGEST_GATE_PROGRAM = 200_000  # Anything larger is a bundle.


def may_hold_floor(path: str, text: str) -> bool:
    syntax = files.syntax_of(path)
    name = name_of(path).lower()
    text = f"\n{text.lower()}"
    if syntax == files.PROGRAM:
        is_on_topic = "cov" in path.lower() or _holds_any(text, _REPORT_WORDS)
        return is_on_topic and len(text) < _LARGEST_GATE_PROGRAM
    if syntax == "ruby":
        return "simplecov" in text or "cov" in name
    if "cov" in name or _holds_any(name, _TELLING_NAMES):
        return True
    if syntax == "yaml" and not files.is_ci_file(path):
        # Most YAML is data, often large, in which a tool's name means something else.
        return _holds_any(text, FLOOR_WORDS)
    text = text.replace("scover", "").replace("recover", "")
    if syntax == "gradle":
        return _holds_any(text, _GRADLE_WORDS)
    return _holds_any(text, COMMAND_WORDS) or bool(re.search(SCRIPT_WITH_NUMBER, text))


def is_likely_to_hold_floor(path: str, text: str) -> bool:
    name = name_of(path).lower()
    return _holds_any(name, ("cov", *_TELLING_NAMES)) or _holds_any(text.lower(), FLOOR_WORDS)


def _holds_any(text: str, words: Iterable[str]) -> bool:
    return any(word in text for word in words)


# What most edits of manifests and workflows change: dependencies, versions and comments.
_DEPENDENCY = r'"[@\w./-]++": "(?:workspace:|[\^~]\d|\d++\.\d++\.)|"\w[\w.\[\],-]*+ ?[<>=~]='
_INERT = (
    rf'(?m)^[ \t]*+(?:(?:{_DEPENDENCY})[^"\n]*+",?|#(?![!>]).*)\n'
    r"|(?<![\d.])\d++\.\d++\.\d++|[@#] ?v\d[\d.]*+|@[0-9a-f]{40}"
)
_STEP = r"(?m)^( ++)- (?:name|uses|run|id|if):.*\n(?:(?:\1 .*)?\n)*"
_BEARS_ON_A_GATE = (
    r"\bmin|_min|floor|gate|github_(?:env|output)|outcome|pipefail|\bexit\b|-[lg][te] |[<>]=? ?\d"
    r"|(?:run:|\n) *\"?\$|\.(?:sh|py|[cm]?js)\b|make "
)
#: What a line that calls a task or a script holds, in lower case.
CALL_WORDS = (
    r"\b(?:make|npm|yarn|pnpm|bun|just|task|tox|nox|hatch|pdm|poe|composer)\b"
    r"|\./|scripts?/|\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1)\b"
)
_FORGIVING_SETTING = (
    r"(?m)^\W*(?:continue.?on.?error|allow_failure|ignore_|soft_fail|shell:|when:|\|\|)"
    r"|^\W*(?:if|condition|enabled):.*(?:false|\b0\b)|\.outcome|pipefail|set \+e|--no-cov"
    r"|\bif false\b"
)
_FORGIVING_OPERATOR = (
    r"\||; ?(?:true|:|exit 0)| -i\b| --ignore-errors|^[\s@]*-[\w$.@]| &\s*$|\bif | --\S*cov"
)
# A file is borrowed when a gate reads it, imports it or is a symbolic link to it.
_NUMBER_AS_VALUE = r"""(?m)(?:^|[:=,]|^\S+\s)[ \t"']*\d{1,3}(?:\.\d+)?[%"' \t]*(?:[,;}#]|$)"""
_TOPIC = rf"{files.COVERAGE_IN_NAME}|thresh|fail.under|floor|(?<![a-z])min|baseline|limit|branches"
_TINY = 200
_SMALL = 4000
# The files in which to look for the name of a borrowed one.
_BORROWERS = [
    f":(icase){glob}"
    for glob in (
        *("*.sh", "*.bash", "*.ps1", "*.mk", "*.yml", "*.yaml", "*.toml", "*.ini", "*.gradle*"),
        *("*makefile", "*justfile", "*package.json", "*.config.*", "*rc", "*rc.json", "*cov*"),
        *("*script*/*", "*ci/*", "*tools/*", "*bin/*", "*hack/*", ".*/*", "*noxfile.py"),
    )
]


class AffectedGates(NamedTuple):
    #: The files whose floors the change may have moved.
    gates: list[str]
    #: The files in which it may have forgiven a call to a gate.
    callers: list[str]
    #: The changed files that some of those gates may read.
    borrowed: list[str]


def affected(run: Run[Options]) -> AffectedGates:
    changed = sorted(run.changed or ())
    own = set(files.candidates(run, changed))
    found = AffectedGates([], [], [])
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
        if path in own and _may_move_floor(path, old, new):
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
        return None if files.syntax_by_content(path, error.start) else ""
    except CannotCheck:
        return None


def _may_move_floor(path: str, old: str, new: str) -> bool:
    if not (may_hold_floor(path, old) or may_hold_floor(path, new)):
        return False
    if "/workflows/" in path:  # Most edits are to steps that have nothing to do with a gate.
        return re.sub(_STEP, _if_it_may_matter, old) != re.sub(_STEP, _if_it_may_matter, new)
    return True


def _if_it_may_matter(step: re.Match[str]) -> str:
    text = step[0].lower()
    return step[0] if _holds_any(text, COMMAND_WORDS) or re.search(_BEARS_ON_A_GATE, text) else ""


def _may_forgive(path: str, changed_lines: str) -> bool:
    if not files.may_hold_commands(path):
        return False
    calls = [line for line in changed_lines.split("\n") if re.search(CALL_WORDS, line)]
    is_forgiven_in_line = any(re.search(_FORGIVING_OPERATOR, line) for line in calls)
    return is_forgiven_in_line or bool(re.search(_FORGIVING_SETTING, changed_lines))


def _may_be_borrowed(path: str) -> bool:
    """Whether a gate could read, import or link to a file of this name."""
    syntax = files.syntax_of(path)
    if "/workflows/" in path or syntax == "javascript" or name_of(path) == "Makefile":
        return False  # Each of these is a gate itself, if it is anything.
    if files.may_hold_data(path) or path.endswith(".mk"):
        is_importable = True
    elif syntax == files.SHELL or files.data_syntax_of(path) == "javascript":
        is_importable = "/" not in path or files.is_among_tooling(path)
    else:
        is_importable = ending_of(path) == "py" and files.is_among_tooling(path)
    return is_importable and files.is_the_projects(path)


def _may_lend_floor(path: str, text: str, changed_lines: str) -> bool:
    """In a small file any number may be a floor. In a large one, its line or the path must say."""
    is_small = len(text) < _SMALL and not files.is_manifest(path)
    context = f"{path} {text}".lower() if is_small else f"{name_of(path).lower()} {changed_lines}"
    if (
        is_small
        and files.syntax_of(path) != files.SHELL
        and re.search("coverage|fail_under", context)
    ):
        return True
    is_on_topic = len(text) < _TINY or re.search(_TOPIC, context)
    return bool(is_on_topic and re.search(f"{_NUMBER_AS_VALUE}|--(?:no-)?cov", changed_lines))


def _borrowers(run: Run[Options], paths: list[str]) -> list[str]:
    """The candidates that name one of the files, or are symbolic links to one."""
    if not paths:
        return []
    names = set()
    for path in paths:
        names.add(name_of(path))
        stem = name_of(path).rpartition(".")[0]  # A module is imported without its ending.
        if files.data_syntax_of(path) in ("javascript", "json"):
            names.add(f"/{stem}")
        elif path.endswith(".py"):
            names.add(f"{stem} import ")
    mentions = files.candidates(run, run.target.search(names, _BORROWERS))
    links = run.target.resolve_links(files.candidates(run, run.target.symlinks()))
    linking = [link for link, target in links.items() if target in paths]
    return linking + [path for path in mentions if _may_hold_floor_in(run.target, path)]


def _may_hold_floor_in(snapshot: Snapshot, path: str) -> bool:
    text = _comparable_text(snapshot, path)
    return text is not None and may_hold_floor(path, text)
