"""The floors in a file that a gate reads or imports."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.checks.coverage_ratchet import files
from pawl.checks.coverage_ratchet.floor import OVERALL, Floor
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.checks.coverage_ratchet.home_made.numbers import ScriptNumbers, home_made_floor
from pawl.checks.coverage_ratchet.home_made.script import IDENTIFIER
from pawl.checks.coverage_ratchet.variables import first_word
from pawl.text import config
from pawl.text.config import TABLE, OpenFile, Value
from pawl.text.paths import name_of

# A word with a dot in it, or one that `cat` or `<` reads.
_PATH = re.compile(r"(?<![\w.$-])(?<![\w.]/)(?:(?<=cat )|(?<=< )|(?=[$\w/-]*+\.))[$\w.][\w./-]*+")
_SCRIPT_NAME = re.compile(r"(?<![\w-])[\w-]++\.(?:sh|py|[cm]?[jt]s)\b")
_IMPORT = re.compile(
    r"(?m)^[ \t]*+(?:(?:source|\.|-?include) .{0,80}?(?<![\w.-])(?P<shell>[\w.][\w./-]*+)\"?$"
    r"|from \.?(?P<python>[\w.]++) import )"
    r"|(?:\bfrom |\brequire\()[\"'](?P<javascript>\.[\w./-]++)"
    r"|\bcat (?P<environment>[\w./-]++) >> \"?\$\{?GITHUB_ENV"
)
_ROW = re.compile(r"(?m)^[ \t]*+([^\s#=:,\d][^\s=:,]*+)[ \t=:,]++([\d.]++)%?[ \t]*+(?:#.*)?$")
_METADATA = re.compile(r"(?i)date|schema|generated|updated|(?:^| )[_$]")
_LARGEST_SHARED_FILE = 100_000


def floors_read_by(gate: ScriptNumbers, open_file: OpenFile) -> Iterator[tuple[int, Floor]]:
    """Each floor in a file that the script names, with the offset at which it does."""
    script = gate.script
    if not script.is_about_coverage:
        return
    mentions: dict[str, int] = {}
    for mention in _PATH.finditer(script.text):
        if script.is_near_coverage(mention.start()):
            mentions.setdefault(mention[0], mention.start())
    for name, offset in mentions.items():
        line = script.line_at(offset)
        if not _may_be_read(name, line):
            continue
        is_handed_to_gate = any(map(vocabulary.names_coverage, _SCRIPT_NAME.findall(line)))
        can_fail = is_handed_to_gate or gate.comparisons.script_can_fail
        opened = open_file(script.path, name) if can_fail else None
        if opened is None:
            continue
        is_for_floors = vocabulary.names_floor(f"{name} {_SCRIPT_NAME.sub('', line)}")
        data = DataFile(*opened, is_for_floors, is_handed_to_gate or script.is_dedicated)
        for floor in data.floors():
            yield offset, floor._replace(gate=floor.gate._replace(path=script.path))


def floors_imported_by(gate: ScriptNumbers, open_file: OpenFile) -> Iterator[tuple[int, Floor]]:
    """Each floor that the script uses from another, which is read as if it stood at the top."""
    script = gate.script
    if not (script.is_about_coverage and any(gate.comparisons.variables.values())):
        return
    used = set(IDENTIFIER.findall(script.text))
    seen = {"", script.path}
    for found in _IMPORT.finditer(script.text):
        name = found[found.lastgroup or 0]
        if found["python"]:
            name = name.replace(".", "/") + ".py"
        path, text = open_file(script.path, name) or ("", "")
        if path in seen or len(text) > _LARGEST_SHARED_FILE:
            continue
        seen.add(path)
        for floor in ScriptNumbers(script.path, f"{text}\n{script.text}").floors:
            if floor.value.start < len(text) and floor.name.split()[0] in used:
                yield found.start(), floor._replace(value=floor.value._replace(path=path))


def _may_be_read(name: str, line: str) -> bool:
    """A module that is not imported is run, and not read."""
    if files.data_syntax_of(name) == "javascript":
        return files.may_hold_data(name) and bool(re.search(r"\b(?:import|require|from)\b", line))
    return files.may_hold_data(name)


class DataFile:
    def __init__(self, path: str, text: str, is_for_floors: bool, is_for_a_gate: bool) -> None:
        """Its name or its use may say that it holds floors, and that a coverage gate reads it."""
        self._path = path
        self._is_for_floors = is_for_floors
        is_worth_reading = is_for_floors or len(text) <= _LARGEST_SHARED_FILE
        self._values = _without_counts(_values(path, text)) if is_worth_reading else []
        # A file with a section for coverage has sections for other limits too.
        keys = {key for value in self._values for key in value.names[:2] if "/" not in key}
        is_shared = any(map(vocabulary.names_coverage, keys))
        is_named = vocabulary.names_coverage(name_of(path))
        self._is_for_coverage = is_named or (is_for_a_gate and is_for_floors and not is_shared)

    def floors(self) -> Iterator[Floor]:
        slack = {}
        for value in self._values:
            if value.names and vocabulary.names_slack(value.names[-1]):
                slack[value.keys[:-1]] = value
        for value in filter(self._is_floor, self._values):
            parts = [key for key in value.names if not vocabulary.measure_named(key)]
            name = " ".join([name_of(self._path), *value.names])
            floor = home_made_floor(self._path, value, name, parts[-1] if parts else "")
            metric = vocabulary.measure_named(" ".join(value.names))
            yield floor._replace(metric=metric, slack=slack.get(value.keys[:-1]) or slack.get(()))

    def _is_floor(self, value: Value) -> bool:
        keys = " ".join(key for key in value.names if not re.search(r"[/.]", key))
        if _METADATA.search(keys) or vocabulary.names_something_else(keys):
            return False
        if not (self._is_for_floors or vocabulary.names_floor(keys)):
            return False
        measure = vocabulary.measure_named(keys)
        if value.number is None:  # Under a key such as `lines`, it was a number once.
            return measure not in ("", OVERALL)
        if not 0 <= value.number <= 100:
            return False
        if self._is_for_coverage or vocabulary.names_coverage(keys):
            return True
        is_for_a_path = any("/" in key for key in value.names)
        return self._is_for_floors and (is_for_a_path or bool(measure))


def _values(path: str, text: str) -> list[Value]:
    syntax = files.data_syntax_of(path)
    if syntax == files.NUMBERS:
        rows = [Value((row[1],), row[2], path, *row.span(2)) for row in _ROW.finditer(text)]
        only = first_word(path, text)
        return [only] if only and not rows else rows
    try:
        return [value for value in config.read(syntax, path, text) if value.text != TABLE]
    except config.Malformed:
        return []


def _without_counts(values: list[Value]) -> list[Value]:
    """A baseline is often an old report, of which only the percentages of the whole count."""
    if any(value.names == ("total", "lines", "pct") for value in values):
        values = [value for value in values if value.keys[0] == "total"]
    with_percentage = {value.keys[:-1] for value in values if value.keys[-1:] == ("pct",)}
    return [v for v in values if v.keys[:-1] not in with_percentage or v.keys[-1] == "pct"]
