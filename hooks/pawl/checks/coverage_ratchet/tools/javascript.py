"""Jest and Vitest, nyc and c8, and Bun."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pawl.checks.coverage_ratchet.tools.tool import Extract, Settings, Source, Tool, keyed
from pawl.text import config
from pawl.text.config import PAD, TABLE, Value
from pawl.text.globs import translate

_ENDINGS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_METRICS = {name: name for name in ("lines", "branches", "functions", "statements")}
_ANY = "|".join(_METRICS)
_ALL_100 = " ".join(f"{name}=100" for name in _METRICS)
_SCRIPT = "{js,ts,mjs,mts,cjs,cts}"
# A package manager passes its flags on to whichever runner the script starts.
_WRAPPERS = r"(?:npm|yarn|pnpm|turbo|nx|lerna)(?=.* --coverage)(?!.* (?:jest|vitest)\b)"


_EXTENDS = keyed("", {"import|preset|extends": "extends"})


def _path_pattern(scope: str) -> str:
    return "^" + translate(scope.removeprefix("<rootDir>/")).replace("[^/", "[^\\n/") + "$"


def _jest_keys(section: str) -> Extract:
    meanings = {
        f"coverageThreshold global {_ANY}": "",
        f"coverageThreshold * {_ANY}": "",
        "collectCoverage": "on",
    }
    numbers = keyed(section, meanings)
    tables = keyed(section, {"coverageThreshold *": "table"})

    def extract(values: Sequence[Value]) -> Iterator[Value]:
        if not any(value.keys == ("delete", "coverageThreshold") for value in values):
            yield from _EXTENDS(values)
        yield from (settings := list(numbers(values)))
        # A path key takes its files out of `global` even when it gives them no floor.
        filled = {"global", *(setting.keys[0] for setting in settings)}
        for table in tables(values):
            if table.text == TABLE and table.keys[0] not in filled:
                yield from (table.implying("0").at(table.keys[0], name) for name in _METRICS)

    return extract


def _jest_flag(values: Sequence[Value]) -> Iterator[Value]:
    """`--coverageThreshold` holds JSON, which takes the place of the file's whole table."""
    [flag] = values
    yield flag.implying("true").at("", "alone")
    with suppress(config.Malformed):
        inner = config.read("json", flag.path, f"({flag.text.replace(PAD, ' ')})")
        for value in inner:
            keys = ("coverageThreshold", *(key.strip() for key in value.keys))
            yield from _jest_keys("")([flag.part(value.start - 1, value.end - 1).at(*keys)])


JEST = Tool(
    "Jest",
    _METRICS,
    family="Jest and Vitest",
    endings=_ENDINGS,
    ladders=(
        (
            Source(f"jest.config.{_SCRIPT} jest.config.json", _jest_keys("**")),
            Source("package.json", _jest_keys("jest"), only_with="jest"),
        ),
    ),
    extras=(Source(f"*jest*.{_SCRIPT} *jest*.json", _jest_keys("**")),),
    programs={rf"jest(?:\.js)?|(?:react-scripts|craco) test|{_WRAPPERS}": ""},
    flags={
        "--coverage": "on enabled",
        "--collectcoverage": "on enabled",
        "--collect-coverage": "on enabled",
        "--no-coverage": "off",
        "--coveragethreshold": _jest_flag,
        "--coverage-threshold": _jest_flag,
        "--config": "config",
        "-c": "config",
    },
    negatives=True,
    files_of=_path_pattern,
    replaces=lambda scope, metric: (metric,),
)

_VITEST_KEYS = keyed(
    "** coverage",
    {
        f"thresholds {_ANY}": "",
        "thresholds 100": _ALL_100,
        "thresholds perFile": "per-file",
        f"thresholds * {_ANY}": "",
        "thresholds * 100": _ALL_100,
        "enabled": "on",
    },
)


def _vitest_keys(values: Sequence[Value]) -> Iterator[Value]:
    """Jest's `global` is to Vitest a glob that matches nothing. `100` beats the numbers."""
    yield from _EXTENDS(values)
    settings = sorted(_VITEST_KEYS(values), key=lambda setting: not setting.is_written)
    yield from {s.keys: s for s in settings if s.keys[0] != "global"}.values()


VITEST = Tool(
    "Vitest",
    _METRICS,
    family=JEST.family,
    endings=_ENDINGS,
    ladders=(
        tuple(
            Source(f"{name}.config.{ending}", _vitest_keys)
            for name in ("vitest", "vite")
            for ending in ("ts", "mts", "cts", "js", "mjs", "cjs")
        ),
    ),
    extras=(Source(f"*vite*.{_SCRIPT}", _vitest_keys),),
    programs={f"vitest|{_WRAPPERS}": ""},
    flags={
        "--coverage": "on enabled",
        "--coverage.enabled": "on enabled",
        "--no-coverage": "off",
        **{f"--coverage.thresholds.{name}": name for name in _METRICS},
        "--coverage.thresholds.100": _ALL_100,
        "--coverage.thresholds.perfile": "per-file",
        "--config": "config",
        "-c": "config",
    },
    negatives=True,
    files_of=_path_pattern,
)

_NYC_KEYS = {
    _ANY: "",
    "check-coverage|checkCoverage": "on",
    "per-file|perFile": "per-file",
    "100": f"on=true {_ALL_100}",
    "import|extends": "extends",
}
_NYC_FILES = (".c8rc", ".c8rc.json", ".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml")


def _lines_default_to_90(settings: Settings) -> None:
    if switch := settings.get(("", "on")):
        settings.setdefault(("", "lines"), [switch[0].implying("90")])


NYC = Tool(
    "nyc/c8",
    _METRICS,
    endings=_ENDINGS,
    ladders=(
        tuple(Source(name, keyed("", _NYC_KEYS)) for name in (*_NYC_FILES, "nyc.config.*js")),
        (Source("package.json", keyed("nyc|c8", _NYC_KEYS), only_with="nyc|c8"),),
    ),
    named=(Source("*{nyc,c8}*", keyed("", _NYC_KEYS)),),
    programs={r"(?:nyc|c8)(?:\.js)?(?: \S+)*? check-coverage": "on", r"(?:nyc|c8)(?:\.js)?": ""},
    flags={
        **{f"--{name}": name for name in _METRICS},
        "--check-coverage": "on enabled",
        "--checkcoverage": "on enabled",
        "--no-check-coverage": "off",
        "--per-file": "per-file",
        "--100": f"on=true {_ALL_100}",
        "--nycrc-path": "config",
    },
    needs_on=True,
    refine=_lines_default_to_90,
)


def _bun_defaults(settings: Settings) -> None:
    if lines := settings.get(("", "lines")):
        settings.setdefault(("", "functions"), [lines[0].implying("0.9")])


def _bun_keys(values: Sequence[Value]) -> Iterator[Value]:
    meanings = {
        "coverageThreshold": "lines functions",
        "coverageThreshold lines|functions": "",
        "coverage": "on enabled",
    }
    return (setting for setting in keyed("test", meanings)(values) if setting.text != TABLE)


BUN = Tool(
    "Bun",
    {"lines": "", "functions": ""},
    endings=_ENDINGS,
    ladders=((Source("bunfig.toml", _bun_keys),),),
    programs={"bun test": ""},
    flags={"--coverage": "on"},
    ratios=True,
    refine=_bun_defaults,
)
