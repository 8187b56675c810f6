"""What names and text say about a number: whether it is a coverage floor, and of what."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from pawl.checks.coverage_ratchet.files import COVERAGE_IN_NAME
from pawl.checks.coverage_ratchet.floor import OVERALL

_COVERAGE = re.compile(rf"{COVERAGE_IN_NAME}|\bmsi\b|\bjacoco|\bkover|\bcobertura|\bclover")
_FLOOR = re.compile(
    r"thresh|\b(?:mins?|minimums?|minimal|min(?:cov|pct|perc)\w*|floors?|required?|requirements?"
    r"|fail (?:under|below)|least|need(?:ed)?|want(?:ed)?|expected|targets?|goal|gates?|baselines?"
    r"|limits?|ratchet|bar|acceptable|gte)\b"
)
# Time, size, versions, looks, ceilings, and other things that are covered or scored.
_SOMETHING_ELSE = re.compile(
    r"\b(?:time\w*|minutes?|sec(?:ond)?s?|ms|days?|age|duration|interval|retr\w+|jobs|workers"
    r"|shards?|size|bytes|[kmg]b|len(?:gth)?|width|depth|count|num|top|precision|port|versions?"
    r"|sdk|major|minor|colou?rs?|badges?|(?:bright)?green|yellow|orange|red|amber|emoji|icon"
    r"|warn\w*|watermarks?|good|great|excellent|display|show|print|highlight|aspiration\w*|stretch"
    r"|max(?:imum)?|drop|drift|delta|decrease|regression|tolerance|slack|epsilon|margin|uncovered|missed"
    r"|missing|\w*lint|docs?|docstrings?|interrogate|type|typing|i18n|translations?|complexity)\b"
)
_SLACK = re.compile(r"\b(?:tolerance|slack)\b")
_MEASURED = re.compile(
    r"\b(?:total|overall|percent\w*|pct|perc|rate|ratio|actual|observed|measured|current|score"
    r"|lines?|branch(?:es)?|statements?|functions?)\b"
)
_MEASURES = {
    "branch(?:es)?": "branches",
    "func(?:tion)?s?|methods?": "functions",
    "statements?|stmts?": "statements",
    "instructions?": "instructions",
    "lines?": "lines",
}
# The words that leave no doubt that a floor is for the whole, and for what reports count.
_PLAIN = re.compile(
    r"(?:code|tests?|total|overall|global|project|default|percent\w*|pct|rate|ratio|value|check"
    r"|enforce|verify|comparison|sh|py|m?js|json|txt|yml|yaml|toml|olds?|under|below|fail|\d+"
    r"|cov(?:er|erage)?)"
)
_MEASURES_COVERAGE = re.compile(
    r"-cover(?:profile|mode|pkg)\b|\btool cover\b|\btest\b.{0,200} -cover\b|\s--cov\b"
    r"|collect\W*(?:xplat |code )*coverage|(?:test|jest|pest|phpunit).{0,200} --[\w-]*coverage\b"
    r"|\b(?:coverage3? (?:run|report|json|xml)|nyc|c8|g?lcov|grcov|kcov|gcovr|tarpaulin|llvm-cov"
    r"|xccov|diff-cover|infection|jacoco\w*|kover\w*|cobertura|clover|simplecov|coverlet|istanbul"
    r"|line-rate|percent_covered|coverage-(?:summary|final)|cover(?:age)?[.-](?:out|xml|json|txt|html)"
    r"|htmlcov|check-?coverage|coveralls|(?:test|code|line|branch|statement)[ _-]coverage)\b"
    r"|\b(?:make|just|task|run|yarn|pnpm) [\w:-]*cov|cov[\w-]*\.(?:sh|py|[cm]?[jt]s|ps1|php)\b"
)
_MAY_BE_ON_COVERAGE = re.compile(
    r"cov(?<!discov)(?<!recov)|nyc\b|c8 |jacoco|kover|cobertura|clover|tarpaulin|infection"
    r"|istanbul|line-rate"
)
_LONGEST_LINE = 2000
# A total does not tell whether a gate that does any of this would pass.
_MORE_THAN_A_TOTAL = re.compile(
    r"(?i)branch-rate|BR[FH]\b|\.(?:branches|functions)\b|\"(?:BRANCH|METHOD)\"|mutat|msi\b"
    r"|\b(?:for|while|foreach)\b|grep -\w*v|exclude|--(?:omit|include|remove|extract)|diff|patch"
)
_GO_TO_AWK = re.compile(r"(?: -cover\b|tool cover).{0,200}\bawk\b")
_LANGUAGES = {
    r"-cover(?:profile|mode|pkg)|\btool cover\b|\bgo test\b": (".go",),
    r"pytest|coverage3? (?:run|report|json|xml)|percent_covered": (".py",),
    r"\b(?:jest|vitest|nyc|c8|coverage-summary)\b": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"),
    r"jacoco|kover": (".java", ".kt"),
    r"tarpaulin|cargo llvm-cov": (".rs",),
}


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`minLineCoverage` and `--min-line-coverage` are both "min line coverage"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()


def same_name(first: str, second: str) -> bool:
    return _words(first) == _words(second)


def names_coverage(name: str) -> bool:
    return bool(_COVERAGE.search(_words(name)))


def names_floor(name: str) -> bool:
    return bool(_FLOOR.search(_words(name)))


def names_gate(name: str) -> bool:
    return bool(re.search("check|gate|enforce|verify|thresh", name))


def names_coverage_floor(name: str) -> bool:
    """Whether the name leaves no doubt, as MIN_COVERAGE does."""
    words = _words(name)
    return "fail under" in words or (names_coverage(name) and names_floor(name))


def names_something_else(name: str) -> bool:
    return bool(_SOMETHING_ELSE.search(_words(name)))


def names_slack(name: str) -> bool:
    return bool(_SLACK.search(_words(name)))


def names_measured_value(name: str) -> bool:
    return names_coverage(name) or bool(_MEASURED.search(_words(name)))


def measure_named(name: str) -> str:
    """Which of a report's totals the name stands for. Empty when it may be for something else."""
    found = OVERALL
    for word in _FLOOR.sub("", _words(name)).split():
        named = [total for pattern, total in _MEASURES.items() if re.fullmatch(pattern, word)]
        if named and found in (OVERALL, named[0]):
            found = named[0]
        elif not _PLAIN.fullmatch(word):
            return ""
    return found


def measures_coverage(text: str) -> bool:
    """Whether the text runs a coverage tool, or reads its report."""
    return any(_MEASURES_COVERAGE.search(line) for _, line in lines_on_coverage(text))


def lines_on_coverage(text: str) -> Iterator[tuple[int, str]]:
    """Each line that may be about coverage, in lower case, with its offset."""
    for line in re.finditer(".+", text):
        start = line[0][:_LONGEST_LINE].lower()
        if _MAY_BE_ON_COVERAGE.search(start):
            yield line.start(), start


def reads_only_a_total(text: str) -> bool:
    # Go prints a line for each package or function, and the total last.
    if _GO_TO_AWK.search(text) and not re.search(r"(?i:total)|tail |END", text):
        return False
    return not _MORE_THAN_A_TOTAL.search(text)


def languages_measured(text: str) -> list[tuple[str, ...]]:
    """The file endings of each language whose coverage the text deals with."""
    return [endings for pattern, endings in _LANGUAGES.items() if re.search(pattern, text)]
