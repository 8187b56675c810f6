"""Reads coverage reports."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

from pawl.errors import CannotCheck
from pawl.text.config.xml import safe_parser
from pawl.text.lines import decode


class Count(NamedTuple):
    covered: int
    total: int

    @property
    def percent(self) -> Fraction:
        return Fraction(100 * self.covered, self.total)

    @property
    def missed(self) -> int:
        return self.total - self.covered


def summed(counts: Sequence[Count]) -> Count:
    return Count(sum(count.covered for count in counts), sum(count.total for count in counts))


class Report(NamedTuple):
    #: By what is counted: lines, branches, functions, statements and so on.
    totals: Mapping[str, Count]
    files: Sequence[str] = ()
    #: The endings of the files that this format is for, in case it lists none.
    usual_endings: tuple[str, ...] = ()
    #: Each file's statements, in a Go profile.
    by_file: Mapping[str, Count] = {}

    @property
    def endings(self) -> set[str]:
        listed = {f".{name.rpartition('.')[2]}" for name in self.files if "." in name}
        return listed or set(self.usual_endings)

    @property
    def has_branches(self) -> bool:
        return "branches" in self.totals

    def total(self, measure: str) -> Count | None:
        """None when the report does not have it, or has nothing of the kind to count."""
        if measure == "overall":  # A project's own script may read any of these.
            python = ["statements and branches"] if ".py" in self.endings else []
            known = filter(None, map(self.total, ["lines", "statements", "instructions", *python]))
            return min(known, key=lambda count: count.percent, default=None)
        count = self.totals.get(measure)
        if count is None and measure == "statements and branches" and "lines" in self.totals:
            count = summed([self.totals["lines"], self.totals.get("branches", Count(0, 0))])
        return count if count and count.total else None


FORMATS = "coverage.py JSON, Cobertura, LCOV, a Go profile, an istanbul summary, JaCoCo or Clover"
_GO_BLOCK = re.compile(r"(.+):(\d+\.\d+,\d+\.\d+) (\d+) (\d+)")
_JACOCO = {
    "INSTRUCTION": "instructions",
    "LINE": "lines",
    "BRANCH": "branches",
    "METHOD": "functions",
    "CLASS": "classes",
    "COMPLEXITY": "complexity",
}
# What Clover calls statements, istanbul and PHPUnit fill with lines.
_CLOVER = {"statements": "lines", "conditionals": "branches", "methods": "functions"}
_PYTHON = {
    "lines": ("covered_lines", "num_statements"),
    "branches": ("covered_branches", "num_branches"),
}
_LCOV_TOTALS = {"lines": "L", "branches": "BR", "functions": "FN"}


def read_report(path: str) -> Report:
    try:
        with open(path, "rb") as file:
            text = decode(file.read()).lstrip()
    except OSError as error:
        raise CannotCheck(f"cannot read {path}: {error.strerror}; name a report") from error
    readers = {"{": _json, "<": _xml, "mode:": _go, "TN:": _lcov, "SF:": _lcov}
    reader = next((read for start, read in readers.items() if text.startswith(start)), _foreign)
    try:
        report = reader(text)
        if any(not 0 <= count.covered <= count.total for count in report.totals.values()):
            raise ValueError("its counts do not add up")
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError, ExpatError) as why:
        cause = f"it lacks {why}" if isinstance(why, KeyError) else why
        raise CannotCheck(
            f"{path} is not a whole coverage report ({cause}); give {FORMATS}"
        ) from why
    if not any(count.total for count in report.totals.values()):
        raise CannotCheck(f"{path} measures no code; run the tests with coverage again")
    return report


def _foreign(text: str) -> Report:
    raise ValueError("it is in no format that pawl knows" if text else "it is empty")


def _json(text: str) -> Report:
    data: dict[str, Any] = json.loads(text)
    if "totals" in data:
        return Report(_python(data["totals"]), [*data.get("files", ())], (".py",))
    if "total" not in data:
        return _foreign(text)
    totals = {
        name: Count(int(data["total"][name]["covered"]), int(data["total"][name]["total"]))
        for name in ("lines", "statements", "functions", "branches")
        if name in data["total"]
    }
    return Report(totals, [*data.keys() - {"total"}], (".js",))


def _python(totals: Mapping[str, Any]) -> dict[str, Count]:
    share = Fraction(str(totals["percent_covered"])) / 100
    counts = {
        name: Count(int(totals[covered]), int(totals[total]))
        for name, (covered, total) in _PYTHON.items()
        if covered in totals and total in totals
    }
    if totals.get("num_statements") != 0:  # Of no code at all, it reports 100%.
        counts["statements and branches"] = Count(share.numerator, share.denominator)
    return counts


def _go(text: str) -> Report:
    # With -coverpkg, each test binary repeats every block.
    blocks = defaultdict[str, dict[str, Count]](dict)
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if found := _GO_BLOCK.fullmatch(line):
            name, span, size, hits = found.groups()
            if int(hits) or span not in blocks[name]:
                blocks[name][span] = Count(int(size) if int(hits) else 0, int(size))
        elif line and not line.startswith("mode:"):
            raise ValueError(f"line {number} is not a block of a Go profile")
    by_file = {name: summed([*spans.values()]) for name, spans in blocks.items()}
    totals = {"statements": summed([*by_file.values()])}
    return Report(totals, [*by_file], (".go",), by_file)


def _lcov(text: str) -> Report:
    *records, rest = text.split("end_of_record")
    if rest.strip() or not records:
        raise ValueError("its last record has no end")
    by_file = defaultdict[str, list[dict[str, list[str]]]](list)
    for record in records:
        fields = defaultdict[str, list[str]](list)
        for line in record.split("\n"):
            tag, _, value = line.strip().partition(":")
            fields[tag].append(value)
        if len(fields["SF"]) != 1:
            raise ValueError("a record does not name one file")
        by_file[fields["SF"][0]].append(fields)
    totals = {
        name: summed([_lcov_count(tag, same_file) for same_file in by_file.values()])
        for name, tag in _LCOV_TOTALS.items()
    }
    return Report(_counted(totals), [*by_file])


def _counted(totals: dict[str, Count]) -> dict[str, Count]:
    """Less what the run did not measure, for which a report gives 0 of 0."""
    return {name: count for name, count in totals.items() if count.total}


def _lcov_count(tag: str, records: list[dict[str, list[str]]]) -> Count:
    """A file's own sums, unless it is there several times and must be merged item by item."""
    sums = [
        Count(int(covered), int(total))
        for record in records
        for covered, total in zip(record[f"{tag}H"], record[f"{tag}F"], strict=False)
    ]
    if len(records) == 1 and sums:
        return sums[0]
    hit = defaultdict[str, bool](bool)
    for record in records:
        for entry in record["DA" if tag == "L" else f"{tag}DA"]:
            if tag == "FN":
                hits, item = entry.split(",", 1)
            else:
                item, hits = entry.split(",")[:2] if tag == "L" else entry.rsplit(",", 1)
            hit[item] |= hits != "-" and float(hits) > 0
    return Count(sum(hit.values()), len(hit)) if hit else max(sums, default=Count(0, 0))


def _xml(text: str) -> Report:
    """Only the root, its counters and the project's metrics are kept, so size costs no memory."""
    stack: list[str] = []
    kept = defaultdict[tuple[str, ...], list[dict[str, str]]](list)
    files: set[str] = set()

    def start(name: str, attributes: dict[str, str]) -> None:
        stack.append(name)
        if len(stack) == 1 or (len(stack) <= 3 and name in ("counter", "metrics")):
            kept[tuple(stack)].append(attributes)
        if name in ("class", "file", "sourcefile"):
            files.add(attributes.get("filename" if name == "class" else "name", ""))

    parser = safe_parser("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = start, lambda name: stack.pop()
    parser.Parse(text.encode(), True)
    listed = sorted(files - {""})
    if counters := kept["report", "counter"]:
        totals = {
            _JACOCO[one["type"]]: Count(
                int(one["covered"]), int(one["covered"]) + int(one["missed"])
            )
            for one in counters
        }
        return Report(totals, listed, (".java",))
    for metrics in kept["coverage", "project", "metrics"]:
        totals = {
            name: Count(int(metrics[f"covered{key}"]), int(metrics[key]))
            for key, name in _CLOVER.items()
            if key in metrics
        }
        return Report(_counted(totals), listed)
    for root in kept["coverage",]:
        lines = Count(int(root["lines-covered"]), int(root["lines-valid"]))
        branches = Count(*(int(root.get(f"branches-{n}", 0)) for n in ("covered", "valid")))
        return Report(_counted({"lines": lines, "branches": branches}), listed)
    return _foreign(text)
