"""Which files can hold a floor, told from their names and then by a literal search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pawl.checks.coverage_ratchet.options import Options
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.lines import decode
from pawl.text.paths import name_of

NUMBER_FILES = tuple(
    f"{dot}{name}{ending}"
    for name in ("coverage-threshold", "coverage_threshold", "coverage-floor", "min-coverage")
    for dot, ending in ((".", ""), ("", ""), ("", ".txt"))
)
JSON_FILES = tuple(
    f"{dot}coverage-threshold{plural}.json" for dot in ("", ".") for plural in ("s", "")
)

# Each ending's syntax, and the words of which one must start a part of the name, if any.
_JSON_WORDS = "package.json composer.json jest. nycrc nyc. c8rc c8. infection. coverage.threshold"
_ENDINGS = {
    ending: (syntax, words.split())
    for endings, syntax, words in (
        ("toml", "toml", ""),
        ("yml yaml", "yaml", ""),
        ("ini cfg rc coveragerc", "ini", ""),
        ("properties", "ini", "gradle."),
        ("json json5 dist nycrc c8rc", "json", _JSON_WORDS),
        ("js mjs cjs ts mts cts", "javascript", "jest. vitest. vite. nyc.config"),
        ("xml", "xml", "pom."),
        ("csproj fsproj vbproj props targets", "xml", ""),
        ("gradle kts", "gradle", "gradle"),
        ("rb simplecov", "ruby", "helper.rb cov simplecov env.rb"),
        ("py", "python", "noxfile. tasks. dodo. duties."),
        ("sh bash zsh ps1 bat cmd mk make just justfile", "lines", ""),
    )
    for ending in endings.split()
}
_SCRIPT_NAMES = ("makefile", "gnumakefile", "justfile", "jenkinsfile", "dockerfile", "cmakelists")
#: These are most of a large repository, so it pays to have git leave them out.
NEVER_READ = (".go", ".java", ".c", ".h", ".cc", ".cpp", ".cs", ".rs", ".php", ".html", ".md")
# Here a file with no ending is a script even without a #! line.
_SCRIPT_FOLDERS = ("scripts", "script", ".husky", ".githooks")
_NOT_THE_PROJECTS = {
    *("testdata", "test-data", "test_data", "fixture", "fixtures", "__fixtures__", "test-fixtures"),
    *("__mocks__", "example", "examples", "sample", "samples"),
    *("node_modules", "vendor", "third_party", "site-packages"),
}
_DATA_IN_TESTS = ("data", "resources", "cases", "snapshots")
# A file with one of these in its name matters even when it is empty or names no tool.
_TELLING_NAMES = ("cov", "pytest.", "jest.config", "vitest.config", "nyc", "c8rc", "infection")
_TELLING_FILES = ("pom.xml", "gradle.properties", "gcovr.cfg", "tarpaulin.toml", ".tarpaulin.toml")
_WORDS = (
    *("cov", "kover", "jacoco", "threshold", "fail-under", "fail_under", "min-msi", "min_msi"),
    *("pytest", "py.test", "jest", "vitest", "nyc", "c8 ", '"c8"', "bun test", "tarpaulin"),
    *("pest", "infection", "dotnet", "mvn", "ext.", "ext {", "violationrules"),
)
# Most YAML is data, often large, in which the words above mean something else.
_CI_NAMES = ("/.", "/ci/", "cov.", "coverage", "taskfile", "pipeline", "action.", "build")
_WORDS_IN_DATA = ("fail-under", "--cov", "--min-msi", "-coverprofile", "\nthreshold:")


def syntax_of(path: str) -> str | None:
    """How to read the file, when its name allows that it holds a floor."""
    name = name_of(path)
    lowered = name.lower()
    _, dot, ending = lowered.rpartition(".")
    if name in NUMBER_FILES or (not dot and name == lowered):
        return "lines"
    if ending in _ENDINGS and dot:
        syntax, words = _ENDINGS[ending]
        parts = f".{lowered}".replace("-", ".").replace("_", ".")
        return syntax if not words or any(f".{word}" in parts for word in words) else None
    if lowered.endswith(NEVER_READ):
        return None
    if "coveragerc" in lowered:
        return "ini"
    return "lines" if lowered.partition(".")[0] in _SCRIPT_NAMES else None


def is_candidate(path: str) -> bool:
    """Whether the file may hold a floor of the project's, rather than an example of one."""
    if syntax_of(path) is None:
        return False
    *folders, name = path.lower().split("/")
    in_tests = any(folder in ("test", "tests") for folder in folders)
    return not (
        folders[:1] in (["doc"], ["docs"])
        or not _NOT_THE_PROJECTS.isdisjoint(folders)
        or (in_tests and any(folder in _DATA_IN_TESTS for folder in folders))
        or any(word in name for word in ("example", "sample", ".test.", ".spec.", "_spec."))
    )


def to_read(run: Run[Options], paths: Iterable[str]) -> list[str]:
    """A hook's `files:` narrows what is reported, but a floor depends on its siblings too."""
    known = [path for path in paths if syntax_of(path)]
    return sorted(
        p for p in known if (is_candidate(p) or run.user_selected(p)) and not run.is_excluded(p)
    )


def is_bare(path: str) -> bool:
    """Whether its name has no ending, and says nothing of what it holds."""
    name = name_of(path)
    return "." not in name and name not in NUMBER_FILES and name.lower() not in _SCRIPT_NAMES


def may_matter(path: str, text: str) -> bool:
    name, lowered = name_of(path).lower(), f"\n{text.lower()}"
    if name.endswith(".rb"):
        return "simplecov" in lowered
    if syntax_of(path) == "yaml" and not any(word in f"/{path.lower()}" for word in _CI_NAMES):
        return any(word in lowered for word in _WORDS_IN_DATA)
    if name in _TELLING_FILES or any(word in name for word in _TELLING_NAMES):
        return True
    lowered = lowered.replace("scover", "").replace("recover", "")
    return any(word in lowered for word in _WORDS)


def readable(snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
    """Those that exist, less the files with no ending that are no scripts, whatever their size."""

    def is_script(path: str) -> bool:
        try:
            start = decode(snapshot.read(path)[:100])
        except CannotCheck:
            return False
        folder = f"/{path}".split("/")[-2]
        return start.startswith("#!") or (folder in _SCRIPT_FOLDERS and "\0" not in start)

    return [path for path in snapshot.existing(paths) if not is_bare(path) or is_script(path)]
