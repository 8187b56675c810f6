"""The tools of Rust, .NET, C and PHP."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.jvm import properties
from pawl.checks.coverage_ratchet.tools.tool import ON, PER_FILE, Settings, Source, Tool, keyed
from pawl.text.config import Value


def _tarpaulin(values: Sequence[Value]) -> Iterator[Value]:
    """Each table is one way to run the tests, and all count towards one total."""
    return (value.at("", "lines") for value in keyed("*", {"fail-under": "lines"})(values))


TARPAULIN = Tool(
    "cargo-tarpaulin",
    {"lines": "lines"},
    endings=(".rs",),
    ladders=((Source("tarpaulin.toml", _tarpaulin), Source(".tarpaulin.toml", _tarpaulin)),),
    named=(Source("*tarpaulin*.toml", _tarpaulin),),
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


def _pair_with_types(settings: Settings) -> None:
    thresholds, stat = (settings.pop(("", name), []) for name in ("threshold", "stat"))
    types = [settings.pop(keys)[-1].plain for keys in list(settings) if keys[:2] == ("", "type")]
    names = re.findall("line|branch|method", " ".join(types).lower())
    for threshold in thresholds:
        parts = re.finditer(r"(?:%2[cC]|[,\\])*((?:(?!%2[cC])[^,\\])+)", threshold.text)
        numbers = [part for found in parts if (part := threshold.part(*found.span(1))).plain]
        numbers *= 3 if len(numbers) == 1 else 1
        for name, number in zip(names or COVERLET.metrics, numbers, strict=False):
            settings.setdefault(("", name), []).append(number)
        each_module = not stat or stat[-1].plain.lower() == "minimum"
        settings["", PER_FILE] = [(stat or thresholds)[-1].implying(str(each_module))]


COVERLET = Tool(
    "coverlet",
    {"line": "lines", "branch": "branches", "method": "functions"},
    endings=(".cs", ".fs", ".vb"),
    ladders=((Source("*.{cs,fs,vb}proj", _msbuild),), (Source("*.{props,targets}", _msbuild),)),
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
    ladders=(
        (
            Source("gcovr.cfg", _gcovr_cfg),
            Source("gcovr.toml", keyed("", _GCOVR_KEYS)),
            Source("pyproject.toml", keyed("tool gcovr", _GCOVR_KEYS), only_with="tool gcovr"),
        ),
    ),
    named=(Source("*.{cfg,toml}", _gcovr_cfg),),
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
    ladders=(tuple(Source(f"infection.{end}", _INFECTION_KEYS) for end in _INFECTION_FILES),),
    programs={r"infection(?:\.phar)?": ""},
    flags={"--min-msi": "msi", "--min-covered-msi": "covered-msi"},
    own_flags=("--min-msi", "--min-covered-msi"),
)
