"""Jest and Vitest, nyc and c8, and Bun."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from pawl.checks.coverage_ratchet.tools.tool import (
    EXCLUDE,
    EXTENDS,
    SOURCE,
    ConfigFile,
    Extract,
    Settings,
    Tool,
    keyed,
)
from pawl.text import config
from pawl.text.config import PAD, TABLE, UNUSED, Value
from pawl.text.globs import translate

_ENDINGS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_METRICS = {name: name for name in ("lines", "branches", "functions", "statements")}
_ANY = "|".join(_METRICS)
_ALL_100 = " ".join(f"{name}=100" for name in _METRICS)
_SCRIPT = "{js,ts,mjs,mts,cjs,cts}"
# A package manager passes its flags on to whichever runner the script starts.
_WRAPPERS = r"(?:npm|yarn|pnpm|turbo|nx|lerna)(?=.* --coverage)(?!.* (?:jest|vitest)\b)"
_EXTENDS = keyed("", {"import|preset|extends": EXTENDS})
# The options under which Jest or Vitest accepts thresholds without a word, and ignores them.
_IGNORED_UNDER = {"projects", "workspace", "globals", "testEnvironmentOptions", "define"}
_IGNORED_BY_JEST_UNDER = ("coverage", "coverageOptions", "coverageReporters", "reporters")


def _heeded(values: Sequence[Value]) -> list[Value]:
    return [
        value
        for value in values
        if _IGNORED_UNDER.isdisjoint(value.keys) and UNUSED not in value.keys
    ]


def _lookalike(pattern: str) -> Callable[[str], str | None]:
    """Finds the metric at the end of keys that match the pattern."""

    def metric(keys: str) -> str | None:
        found = re.search(rf"(?:{pattern}).*\b({_ANY})$", keys)
        return found[1] if found else None

    return metric


def _path_pattern(scope: str) -> str:
    return "^" + translate(scope.removeprefix("<rootDir>/")).replace("[^/", "[^\\n/") + "$"


def _jest_keys(section: str) -> Extract:
    meanings = {
        f"coverageThreshold global {_ANY}": "",
        f"coverageThreshold * {_ANY}": "",
        "collectCoverage": "on",
        "collectCoverageFrom": SOURCE,
    }
    numbers = keyed(section, meanings)
    tables = keyed(section, {"coverageThreshold *": "table"})

    def extract(values: Sequence[Value]) -> Iterator[Value]:
        if not any(value.keys == ("delete", "coverageThreshold") for value in values):
            yield from _EXTENDS(values)
        values = [v for v in _heeded(values) if set(v.keys).isdisjoint(_IGNORED_BY_JEST_UNDER)]
        settings = list(numbers(values))
        yield from settings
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
    search_lists=(
        (
            ConfigFile(f"jest.config.{_SCRIPT} jest.config.json", _jest_keys("**")),
            ConfigFile("package.json", _jest_keys("jest"), only_with="jest"),
        ),
    ),
    extras=(ConfigFile(f"*jest*.{_SCRIPT} *jest*.json", _jest_keys("**")),),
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
    lookalike=_lookalike("coverageThresholds?"),
    extras_need_naming=True,
    negatives=True,
    files_of=_path_pattern,
    replaces=lambda scope, metric: (metric,),
)

_VITEST_KEYS = keyed(
    "** test coverage",
    {
        f"thresholds {_ANY}": "",
        "thresholds 100": _ALL_100,
        "thresholds perFile": "per-file",
        f"thresholds * {_ANY}": "",
        "thresholds * 100": _ALL_100,
        "enabled": "on",
        "include": SOURCE,
        "exclude": EXCLUDE,
    },
)


def _vitest_keys(values: Sequence[Value]) -> Iterator[Value]:
    """Jest's `global` is to Vitest a glob that matches nothing. `100` beats the numbers."""
    yield from _EXTENDS(values)
    settings = [setting for setting in _VITEST_KEYS(_heeded(values)) if setting.keys[0] != "global"]
    implied = {setting.keys for setting in settings if not setting.is_written}
    yield from (one for one in settings if not one.is_written or one.keys not in implied)


VITEST = Tool(
    "Vitest",
    _METRICS,
    family=JEST.family,
    endings=_ENDINGS,
    search_lists=(
        tuple(
            ConfigFile(f"{name}.config.{ending}", _vitest_keys)
            for name in ("vitest", "vite")
            for ending in ("ts", "mts", "cts", "js", "mjs", "cjs")
        ),
    ),
    extras=(ConfigFile(f"*vite*.{_SCRIPT}", _vitest_keys),),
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
    lookalike=_lookalike(r"coverage\.|thresholds?\.|coverageThreshold"),
    extras_need_naming=True,
    negatives=True,
    files_of=_path_pattern,
)

_NYC_KEYS = {
    _ANY: "",
    "check-coverage|checkCoverage": "on",
    "per-file|perFile": "per-file",
    "100": f"on=true {_ALL_100}",
    "include": SOURCE,
    "exclude": EXCLUDE,
    "import|extends": EXTENDS,
}
_NYC_FLAGS = {
    **{f"--{name}": name for name in _METRICS},
    "--check-coverage": "on enabled",
    "--checkcoverage": "on enabled",
    "--no-check-coverage": "off",
    "--per-file": "per-file",
    "--include": SOURCE,
    "--100": f"on=true {_ALL_100}",
}
_FLAGS_WITHOUT_VALUE = re.compile(
    r"--(?:no-.*|all|100|check-?coverage|per-file|clean|silent|cache|skip-.*|exclude-after-remap)|-[as]"
)


def _lines_default_to_90(settings: Settings) -> None:
    if switch := settings.get(("", "on")):
        settings.setdefault(("", "lines"), [switch[0].implying("90")])


def _before_the_tests(words: Sequence[Value], start: int) -> int:
    """In `c8 --all mocha --config a.js`, the second flag is mocha's."""
    for index in range(start + 1, len(words)):
        previous, word = words[index - 1].plain, words[index].plain
        is_value = previous.startswith("-") and not _FLAGS_WITHOUT_VALUE.fullmatch(previous.lower())
        is_own = word.startswith("-") or word in ("report", "check-coverage", "true", "false")
        if not (is_own or is_value):
            return index
    return len(words)


def _instrumenter(name: str, rival: str, file_names: str, config_flags: str) -> Tool:
    """nyc and c8 have the same settings, and differ in where they look for them."""
    return Tool(
        name,
        _METRICS,
        family="nyc and c8",
        endings=_ENDINGS,
        search_lists=(
            tuple(ConfigFile(one, keyed("", _NYC_KEYS)) for one in file_names.split()),
            (ConfigFile("package.json", keyed(name, _NYC_KEYS), only_with=name),),
        ),
        named=(ConfigFile("*{nyc,c8}*", keyed("", _NYC_KEYS)),),
        rival=rival,
        programs={
            rf"{name}(?:\.js)?(?: \S+){{0,50}}? check-coverage": "on",
            rf"{name}(?:\.js)?": "",
        },
        flags=_NYC_FLAGS | dict.fromkeys(config_flags.split(), "config"),
        own_words=_before_the_tests,
        needs_on=True,
        refine=_lines_default_to_90,
    )


NYC = _instrumenter(
    "nyc", "c8", ".nycrc .nycrc.json .nycrc.yml .nycrc.yaml nyc.config.*js", "--nycrc-path"
)
C8 = _instrumenter("c8", "nyc", ".c8rc .c8rc.json .nycrc .nycrc.json", "--config -c")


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


def _bun_lookalike(keys: str) -> str | None:
    found = re.search(r"coverageThreshold\.(line|function)$", keys)
    return f"{found[1]}s" if found else None


BUN = Tool(
    "Bun",
    {"lines": "", "functions": ""},
    endings=_ENDINGS,
    search_lists=((ConfigFile("bunfig.toml", _bun_keys),),),
    programs={"bun test": ""},
    flags={"--coverage": "on"},
    lookalike=_bun_lookalike,
    ratios=True,
    refine=_bun_defaults,
)
