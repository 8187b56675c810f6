"""The tools of Rust, .NET, C and PHP."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.jvm import properties
from pawl.checks.coverage_ratchet.tools.tool import ON, PER_FILE, ConfigFile, Settings, Tool, keyed
from pawl.text.config import Value


def _tarpaulin(values: Sequence[Value]) -> Iterator[Value]:
    """Each table is one way to run the tests, and all count towards one total."""
    return (value.at("", "lines") for value in keyed("*", {"fail-under": "lines"})(values))


TARPAULIN = Tool(
    "cargo-tarpaulin",
    {"lines": "lines"},
    endings=(".rs",),
    search_lists=(
        (ConfigFile("tarpaulin.toml", _tarpaulin), ConfigFile(".tarpaulin.toml", _tarpaulin)),
    ),
    named=(ConfigFile("*tarpaulin*.toml", _tarpaulin),),
    programs={"(?:cargo-)?tarpaulin": ""},
    flags={"--fail-under": "lines", "--ignore-config": "alone", "--config": "config"},
    lowest_wins=True,
    inexact=True,
)

_LLVM_TOTALS = {"lines": "lines", "functions": "functions", "regions": ""}
_LLVM_FLAGS = {
    **{f"--fail-under-{name}": name for name in (*_LLVM_TOTALS, "file-lines")},
    **{f"--fail-uncovered-{name}": f"uncovered-{name}" for name in _LLVM_TOTALS},
}
LLVM_COV = Tool(
    "cargo-llvm-cov",
    {**_LLVM_TOTALS, "file-lines": "", **{f"uncovered-{k}": v for k, v in _LLVM_TOTALS.items()}},
    endings=(".rs",),
    programs={"(?:cargo-)?llvm-cov": ""},
    flags=_LLVM_FLAGS,
    own_flags=tuple(_LLVM_FLAGS),
    inexact=True,
)

_COVERLET_KEYS = {
    "threshold": "threshold",
    "thresholdtype": "type",
    "thresholdstat": "stat",
    "collectcoverage": ON,
}


def _msbuild(values: Sequence[Value]) -> Iterator[Value]:
    own = [value for value in values if value.names[-2:-1] == ("PropertyGroup",)]
    yield from properties(own)
    yield from keyed("**", _COVERLET_KEYS)([value.at(value.names[-1].lower()) for value in own])


def _one_more_type(values: Sequence[Value]) -> Iterator[Value]:
    """The flag is repeated for each type, so a later one must not replace an earlier."""
    return (value.at("", "type", value.plain) for value in values)


def _listed(value: Value) -> list[Value]:
    """The items of `80,90`. On a command line the comma is often escaped, as `%2c`."""
    text = re.sub(r"%2[cC]|\\", lambda escape: "," * len(escape[0]), value.text)
    parts = [value.part(*found.span()) for found in re.finditer("[^,]+", text)]
    return [part for part in parts if part.plain]


def _pair_with_types(settings: Settings) -> None:
    thresholds, stat = (settings.pop(("", name), []) for name in ("threshold", "stat"))
    types = [settings.pop(keys)[-1].plain for keys in list(settings) if keys[:2] == ("", "type")]
    names = re.findall("line|branch|method", " ".join(types).lower())
    for threshold in thresholds:
        numbers = _listed(threshold)
        if len(numbers) == 1:  # One number holds for every type.
            numbers *= len(COVERLET.metrics)
        for name, number in zip(names or COVERLET.metrics, numbers, strict=False):
            settings.setdefault(("", name), []).append(number)
        each_module = not stat or stat[-1].plain.lower() == "minimum"
        settings["", PER_FILE] = [(stat or thresholds)[-1].implying(str(each_module))]


COVERLET = Tool(
    "coverlet",
    {"line": "lines", "branch": "branches", "method": "functions"},
    endings=(".cs", ".fs", ".vb"),
    search_lists=(
        (ConfigFile("*.{cs,fs,vb}proj", _msbuild),),
        (ConfigFile("*.{props,targets}", _msbuild),),
    ),
    programs={"dotnet (?:test|msbuild)": "", "coverlet": ON},
    flags={
        **{f"-p:{name}": meaning for name, meaning in _COVERLET_KEYS.items()},
        "--threshold": "threshold",
        "--threshold-type": _one_more_type,
        "--threshold-stat": "stat",
    },
    own_flags=("-p:threshold",),
    inherits=(".props", ".targets"),
    inexact=True,
    refine=_pair_with_types,
)

_GCOVR_METRICS = {"line": "lines", "branch": "branches", "function": "functions"} | dict.fromkeys(
    ("decision", "condition", "condition-or-decision"), ""
)
_GCOVR_KEYS = {f"fail-under-{name}": name for name in _GCOVR_METRICS}


def _gcovr_cfg(values: Sequence[Value]) -> Iterator[Value]:
    settings = keyed("", _GCOVR_KEYS)(values)
    return (setting.part(0, len(setting.text.partition("#")[0])) for setting in settings)


GCOVR = Tool(
    "gcovr",
    _GCOVR_METRICS,
    endings=(".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"),
    search_lists=(
        (
            ConfigFile("gcovr.cfg", _gcovr_cfg),
            ConfigFile("gcovr.toml", keyed("", _GCOVR_KEYS)),
            ConfigFile("pyproject.toml", keyed("tool gcovr", _GCOVR_KEYS), only_with="tool gcovr"),
        ),
    ),
    named=(ConfigFile("*.{cfg,toml}", _gcovr_cfg),),
    programs={"gcovr": ""},
    flags={"--config": "config", **{f"--{key}": name for key, name in _GCOVR_KEYS.items()}},
    own_flags=tuple(f"--{key}" for key in _GCOVR_KEYS),
)

PEST = Tool(
    "Pest",
    {"lines": "lines"},
    endings=(".php",),
    programs={"(?:pest|artisan test)(?!.* --(?:type-coverage|mutate))": ""},
    flags={"--coverage": ON, "--min": "lines", "--exactly": "lines exact"},
    needs_on=True,
    inexact=True,
)

_INFECTION_KEYS = keyed("", {"minMsi": "msi", "minCoveredMsi": "covered-msi"})
_INFECTION_FILES = ("json5", "json", "json5.dist", "json.dist")
INFECTION = Tool(
    "Infection",
    {"msi": "", "covered-msi": ""},
    endings=(".php",),
    search_lists=(
        tuple(ConfigFile(f"infection.{end}", _INFECTION_KEYS) for end in _INFECTION_FILES),
    ),
    programs={r"infection(?:\.phar)?": ""},
    flags={"--min-msi": "msi", "--min-covered-msi": "covered-msi"},
    own_flags=("--min-msi", "--min-covered-msi"),
)
