"""SimpleCov."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import EXACT, Source, Tool
from pawl.text.config import Value, fields, groups

_CRITERIA = ("line", "branch", "method")
# Each setting's own method, its verb under `coverage`, and the scope and metric that it gives.
_SETTINGS = (
    ("minimum_coverage", "minimum", "", "{}"),
    ("expected_coverage", "exact", "", "{}"),
    ("minimum_coverage_by_file", "minimum_per_file", "each file", "{}"),
    ("minimum_coverage_by_group", "minimum_per_group", "group", "{}"),
    ("maximum_coverage_drop", "maximum_drop", "", "{} drop"),
)


def _simplecov(values: Sequence[Value]) -> Iterable[Value]:
    in_order = sorted(_settings(values), key=lambda setting: setting[0])
    return {setting.keys: setting for _, setting in in_order}.values()


def _settings(values: Sequence[Value]) -> Iterator[tuple[int, Value]]:
    """Each with where its call stands, as the last call wins."""
    named = [v.plain for call in groups(values, "primary_coverage") for v in call[1:]]
    primary = named[-1] if named else "line"
    for method, verb, scope, metric in _SETTINGS:
        calls = [(primary, call) for call in groups(values, method)]
        for block in groups(values, "coverage"):
            criterion = next((v.plain for v in block if v.keys == ("#0",)), primary)
            calls += ((criterion, call) for call in groups(block, verb))
            keywords = (v for v in block if v.keys[1:] == (verb,))
            calls += ((criterion, [block[0], value.at()]) for value in keywords)
        for default, (head, *arguments) in calls:
            only = fields(arguments).get("only")
            for value in (value for value in arguments if value is not only):
                criterion = next((name for name in value.names if name in _CRITERIA), default)
                where = [only.plain] if only else [n for n in value.names if n not in _CRITERIA]
                keys = (" ".join([scope, *where]).strip(), metric.format(criterion))
                yield head.start, value.at(*keys)
                if verb == "exact":
                    yield head.start, value.at("", EXACT, criterion)
    for head, *arguments in groups(values, "refuse_coverage_drop"):
        for criterion in [value.plain for value in arguments] or [primary]:
            yield head.start, head.implying("0").at("", f"{criterion} drop")


_FOLDERS = ("spec/support", "test/support", "features/support", "spec", "test", "")

SIMPLECOV = Tool(
    "SimpleCov",
    {"line": "lines", "branch": "branches", "method": "functions"}
    | {f"{criterion} drop": "" for criterion in _CRITERIA},
    endings=(".rb",),
    ladders=tuple(
        (Source(names, _simplecov, folders=_FOLDERS),)
        for names in ("rails_helper.rb", "spec_helper.rb", "test_helper.rb", ".simplecov")
    ),
    extras=(Source("*{helper,cov}*.rb env.rb", _simplecov, folders=_FOLDERS),),
)
