"""SimpleCov."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet.tools.tool import EXACT, ConfigFile, Tool
from pawl.text.config import Value, fields, groups

_CRITERIA = ("line", "branch", "method")
_FOLDERS = ("spec/support", "test/support", "features/support", "spec", "test", "")


class _Setting(NamedTuple):
    method: str
    #: What it is called under `coverage`.
    verb: str
    scope: str = ""
    #: What follows the criterion in its metric.
    suffix: str = ""


_SETTINGS = (
    _Setting("minimum_coverage", "minimum"),
    _Setting("expected_coverage", "exact"),
    _Setting("minimum_coverage_by_file", "minimum_per_file", "each file"),
    _Setting("minimum_coverage_by_group", "minimum_per_group", "group"),
    _Setting("maximum_coverage_drop", "maximum_drop", suffix=" drop"),
)


class _RubyCall(NamedTuple):
    #: Where it stands. The last call wins.
    start: int
    settings: list[Value]


def _simplecov(values: Sequence[Value]) -> Iterable[Value]:
    named = [value.plain for call in groups(values, "primary_coverage") for value in call[1:]]
    primary = named[-1] if named else "line"
    calls = [*_strict_profile(values), *_refused_drops(values, primary)]
    for setting in _SETTINGS:
        calls += _method_calls(values, setting, primary)
        calls += _block_calls(values, setting, primary)
    calls.sort(key=lambda call: call.start)
    return {value.keys: value for call in calls for value in call.settings}.values()


def _method_calls(values: Sequence[Value], setting: _Setting, primary: str) -> Iterator[_RubyCall]:
    for head, *arguments in groups(values, setting.method):
        given = list(_given(setting, arguments, primary))
        if setting.method == "minimum_coverage":  # It replaces the floors of every criterion.
            given = [*(head.implying("0").at("", name) for name in _CRITERIA), *given]
        yield _RubyCall(head.start, given)


def _block_calls(values: Sequence[Value], setting: _Setting, primary: str) -> Iterator[_RubyCall]:
    """`coverage :branch, minimum: 80`, and `coverage(:branch) { minimum 80 }`."""
    for block in groups(values, "coverage"):
        criterion = next((value.plain for value in block if value.keys == ("#0",)), primary)
        for head, *arguments in groups(block, setting.verb):
            yield _RubyCall(head.start, list(_given(setting, arguments, criterion)))
        for value in block:
            if value.keys[1:] == (setting.verb,):
                yield _RubyCall(block[0].start, list(_given(setting, [value.at()], criterion)))


def _given(setting: _Setting, arguments: list[Value], default: str) -> Iterator[Value]:
    only = fields(arguments).get("only")
    for value in arguments:
        if value is only:
            continue
        criterion = next((name for name in value.names if name in _CRITERIA), default)
        where = [only.plain] if only else [name for name in value.names if name not in _CRITERIA]
        yield value.at(" ".join([setting.scope, *where]).strip(), criterion + setting.suffix)
        if setting.verb == "exact":
            yield value.at("", EXACT, criterion)


def _strict_profile(values: Sequence[Value]) -> Iterator[_RubyCall]:
    """`SimpleCov.start "strict"` asks for 100% of everything."""
    for value in values:
        if value.plain == "strict" and value.names[-1:] in (("start",), ("load_profile",)):
            yield _RubyCall(value.start, [value.implying("100").at("", name) for name in _CRITERIA])


def _refused_drops(values: Sequence[Value], primary: str) -> Iterator[_RubyCall]:
    for head, *arguments in groups(values, "refuse_coverage_drop"):
        criteria = [value.plain for value in arguments] or [primary]
        yield _RubyCall(
            head.start, [head.implying("0").at("", f"{name} drop") for name in criteria]
        )


SIMPLECOV = Tool(
    "SimpleCov",
    {"line": "lines", "branch": "branches", "method": "functions"}
    | {f"{criterion} drop": "" for criterion in _CRITERIA},
    endings=(".rb",),
    search_lists=tuple(
        (ConfigFile(names, _simplecov, folders=_FOLDERS),)
        for names in ("rails_helper.rb", "spec_helper.rb", "test_helper.rb", ".simplecov")
    ),
    extras=(ConfigFile("*{helper,cov}*.rb env.rb", _simplecov, folders=_FOLDERS),),
)
