"""coverage.py with pytest-cov, and diff-cover."""

from __future__ import annotations

from pawl.checks.coverage_ratchet.tools.tool import Settings, Source, Tool, keyed

_REPORT = {"fail_under": "total", "precision": ""}
_ADDOPTS = {"addopts": "arguments"}
_SECTIONS = "|".join(
    f"coverage:{name}" for name in ["run", "report", "html", "xml", "json", "lcov", "paths"]
)
_OWN_INI = keyed("report|coverage:report", _REPORT)
_OWN_TOML = keyed(
    "", {f"{p}report {k}": v for p in ("", "tool coverage ") for k, v in _REPORT.items()}
)


def _round_to_whole(settings: Settings) -> None:
    if total := settings.get(("", "total")):
        settings.setdefault(("", "precision"), [total[0].implying("0")])


COVERAGE_PY = Tool(
    "coverage.py",
    {"total": "statements and branches"},
    endings=(".py",),
    ladders=(
        (
            Source("pytest.toml", keyed("pytest", _ADDOPTS)),
            Source(".pytest.toml", keyed("pytest", _ADDOPTS)),
            Source("pytest.ini", keyed("pytest", _ADDOPTS)),
            Source(".pytest.ini", keyed("pytest", _ADDOPTS)),
            Source(
                "pyproject.toml",
                keyed("tool pytest", {**_ADDOPTS, "ini_options addopts": "arguments"}),
                only_with="tool pytest",
            ),
            Source("tox.ini", keyed("pytest", _ADDOPTS), only_with="pytest"),
            Source("setup.cfg", keyed("tool:pytest", _ADDOPTS), only_with="tool:pytest"),
        ),
        (
            Source(".coveragerc", _OWN_INI),
            Source(".coveragerc.toml", _OWN_TOML),
            Source("setup.cfg", keyed("coverage:report", _REPORT), only_with=f"{_SECTIONS} *"),
            Source("tox.ini", keyed("coverage:report", _REPORT), only_with=f"{_SECTIONS} *"),
            Source("pyproject.toml", keyed("tool coverage report", _REPORT), "tool coverage"),
        ),
    ),
    named=(Source("*.toml", _OWN_TOML), Source("*coveragerc* *.{ini,cfg,rc}", _OWN_INI)),
    programs={r"py\.?test": "", r"coverage3? (?:report|xml|html|json|lcov)": "on"},
    flags={
        "--cov-fail-under": "total",
        "--fail-under": "total",
        "--cov-precision": "precision",
        "--precision": "precision",
        "--cov": "on=true",
        "--no-cov": "off",
        "--cov-config": "config",
        "--rcfile": "config",
        "coverage_rcfile": "config",
    },
    own_flags=("--cov-fail-under", "--cov"),
    flag_variables={"pytest": "PYTEST_ADDOPTS"},
    skips_first_ladder="coverage",
    incidental=r"coverage3? (?:xml|html|json|lcov)",
    refine=_round_to_whole,
)

DIFF_COVER = Tool(
    "diff-cover",
    {"changed-lines": ""},
    named=(Source("*.toml", keyed("tool diff_cover", {"fail_under": "changed-lines"})),),
    programs={r"diff[-_]cover(?:\.diff_cover_tool)?": ""},
    flags={"--fail-under": "changed-lines", "--config-file": "config", "-c": "config"},
)
