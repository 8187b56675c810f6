"""coverage.py with pytest-cov, and diff-cover."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import (
    BRANCHES,
    ENABLED,
    EXCLUDE,
    FIRST_LIST,
    OFF,
    ON,
    SOURCE,
    ConfigFile,
    Extract,
    Settings,
    Tool,
    keyed,
)
from pawl.text.config import Value

_ADDOPTS = {"addopts": "arguments"}
_SECTIONS = "|".join(
    f"coverage:{name}" for name in ["run", "report", "html", "xml", "json", "lcov", "paths"]
)
_KEYS = {
    "report fail_under": "total",
    "report precision": "",
    "run branch": BRANCHES,
    **{f"{section} include": SOURCE for section in ("run", "report")},
    **{f"{section} omit": EXCLUDE for section in ("run", "report")},
    "run source|source_pkgs|source_dirs": SOURCE,
}


def _coverage_keys(*prefixes: str) -> Extract:
    return keyed(
        "", {prefix + key: meaning for prefix in prefixes for key, meaning in _KEYS.items()}
    )


_OWN_INI = _coverage_keys("", "coverage:")
_OWN_TOML = _coverage_keys("", "tool coverage ")
_PYPROJECT_ADDOPTS = keyed("tool pytest", {**_ADDOPTS, "ini_options addopts": "arguments"})


def _measured(values: Sequence[Value]) -> Iterator[Value]:
    """`--source` and `--omit` may be repeated, so each value has a key of its own."""
    return (value.at("", SOURCE, value.plain) for value in values)


def _override(values: Sequence[Value]) -> Iterator[Value]:
    """`-o addopts=` drops the flags of the configuration file."""
    return (value.at("", FIRST_LIST) for value in values if value.plain.startswith("addopts="))


def _plugin(values: Sequence[Value]) -> Iterator[Value]:
    for value in values:
        if value.plain in ("no:cov", "no:pytest_cov"):
            yield value._replace(text="true").at("", OFF)


def _lookalike(keys: str) -> str | None:
    """Other tools have a key of the same name, such as Pylint and interrogate."""
    section = r"(?:tool\.)?(?:coverage[.:]?)?(?:run|report|html|xml|json)?"
    return "total" if re.fullmatch(rf"{section}\.?fail[-_]under", keys) else None


def _round_to_whole(settings: Settings) -> None:
    if total := settings.get(("", "total")):
        settings.setdefault(("", "precision"), [total[0].implying("0")])


COVERAGE_PY = Tool(
    "coverage.py",
    {"total": "statements and branches"},
    endings=(".py",),
    search_lists=(
        (
            ConfigFile("pytest.toml", keyed("pytest", _ADDOPTS)),
            ConfigFile(".pytest.toml", keyed("pytest", _ADDOPTS)),
            ConfigFile("pytest.ini", keyed("pytest", _ADDOPTS)),
            ConfigFile(".pytest.ini", keyed("pytest", _ADDOPTS)),
            ConfigFile("pyproject.toml", _PYPROJECT_ADDOPTS, only_with="tool pytest"),
            ConfigFile("tox.ini", keyed("pytest", _ADDOPTS), only_with="pytest"),
            ConfigFile("setup.cfg", keyed("tool:pytest", _ADDOPTS), only_with="tool:pytest"),
        ),
        (
            ConfigFile(".coveragerc", _OWN_INI),
            ConfigFile(".coveragerc.toml", _OWN_TOML),
            ConfigFile("setup.cfg", _coverage_keys("coverage:"), only_with=f"{_SECTIONS} *"),
            ConfigFile("tox.ini", _coverage_keys("coverage:"), only_with=f"{_SECTIONS} *"),
            ConfigFile("pyproject.toml", _coverage_keys("tool coverage "), "tool coverage"),
        ),
    ),
    replaced_list=1,
    named=(
        ConfigFile("*.toml", _OWN_TOML),
        ConfigFile("*coveragerc* *.{ini,cfg,rc}", _OWN_INI),
        ConfigFile("*.{ini,toml}", keyed("pytest", _ADDOPTS)),
    ),
    lookalike=_lookalike,
    programs={r"py\.?test": "", r"coverage3? (?:report|xml|html|json|lcov)": ON},
    flags={
        "--cov-fail-under": "total",
        "--fail-under": "total",
        "--cov-precision": "precision",
        "--precision": "precision",
        "--cov": f"{ON}=true {ENABLED}=true",
        "--cov-reset": f"{ENABLED}=false",
        "--no-cov": OFF,
        "--cov-branch": BRANCHES,
        "--include": _measured,
        "--omit": EXCLUDE,
        "--cov-config": "config",
        "--rcfile": "config",
        "coverage_rcfile": "config",
        "-o": _override,
        "--override-ini": _override,
        "-oaddopts": FIRST_LIST,
        "-c": FIRST_LIST,
        "-p": _plugin,
    },
    own_flags=("--cov-fail-under", "--cov"),
    flag_variables={"pytest": "PYTEST_ADDOPTS"},
    skips_first_list="coverage",
    incidental=r"coverage3? (?:xml|html|json|lcov)",
    refine=_round_to_whole,
)

DIFF_COVER = Tool(
    "diff-cover",
    {"changed-lines": ""},
    named=(ConfigFile("*.toml", keyed("tool diff_cover", {"fail_under": "changed-lines"})),),
    programs={r"diff[-_]cover(?:\.diff_cover_tool)?": ""},
    flags={"--fail-under": "changed-lines", "--config-file": "config", "-c": "config"},
)
