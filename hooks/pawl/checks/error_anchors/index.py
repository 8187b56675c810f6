"""The index of error messages, and keeping a committed one in step. It never vouches for a row."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pawl.checks.error_anchors.messages import Message, Use, read_messages, source_language
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_source
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.escape import shortened

CONVENTIONAL_PATH = "docs/_generated/error_index.json"
_HELP = "Write the index again, and commit it with the change."
_ORDINARY_LOSS = 5
# All that pawl 0.1.0 indexed was the error sites of these languages.
_FIRST_LANGUAGES = ("go", "java", "javascript", "php", "python", "rust", "tsx", "typescript")


def index_of(
    run: Run[Options], snapshot: Snapshot, paths: Iterable[str], *, errors_only: bool = True
) -> list[Message]:
    """What `pawl anchors index` lists for those of `paths` that are sources, in its order."""
    sources = [path for path in paths if is_source(run, path)]
    scan = read_messages(run, snapshot, sources, errors_only=errors_only)
    for reason in scan.failures.values():
        run.cannot_check(snapshot, reason)
    entries: dict[tuple[str, str, int], Message] = {}
    for messages in scan.results.values():
        for message in messages:
            if message.use not in (Use.LINE, Use.NAME, Use.QUIET):
                entries.setdefault((message.text, message.path, message.line), message)
    return [entries[key] for key in sorted(entries)]


# The index as JSON


def render_index(messages: Sequence[Message]) -> str:
    """One entry to a line, so that it diffs well."""
    entries = []
    for message in messages:
        entry = {"anchor": message.text, "file": message.path, "line": message.line}
        is_readable = (message.text + message.path).isprintable()
        entries.append("  " + json.dumps(entry, ensure_ascii=not is_readable))
    return "[\n" + ",\n".join(entries) + "\n]\n" if entries else "[]\n"


def parse_index(name: str, text: str) -> list[Message]:
    entries = load_json(name, text)
    advice = "write it with `pawl anchors index`"
    if not isinstance(entries, list):
        raise CannotCheck(f"{name} is not a JSON array; {advice}")
    messages = []
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, dict) and isinstance(entry.get("anchor"), str)):
            raise CannotCheck(f'{name}: entry {number} has no "anchor"; {advice}')
        path = str(entry.get("file", ""))
        messages.append(Message(entry["anchor"], entry.get("line", 0), Use.ERROR, path))
    return messages


def load_json(name: str, text: str) -> Any:
    """`json.loads`, with the place of any fault."""

    def refuse(constant: str) -> None:
        raise json.JSONDecodeError(f"{constant} is not a JSON value", text, text.find(constant))

    try:
        return json.loads(text, parse_constant=refuse)
    except json.JSONDecodeError as error:
        place = f"{name}:{error.lineno}:{error.colno}"
        seen = text[error.pos : error.pos + 20].partition("\n")[0]
        cause = f"{error.msg.removesuffix(' at')} at {repr(seen) if seen else 'the end'}"
        raise CannotCheck(f"{place}: not valid JSON ({cause}); correct it") from error
    except (RecursionError, ValueError) as error:
        raise CannotCheck(f"{name}: the JSON is nested too deeply or too large; trim it") from error


def shrinkage(path: str, old: Sequence[Message], new: Sequence[Message]) -> str | None:
    """What to say when an index would lose more than half of its entries."""
    if len(old) - len(new) <= max(len(new), _ORDINARY_LOSS):
        return None
    return (
        f"the new index is far smaller than {path} ({len(new):,} against {len(old):,} messages),"
        " which is likely a fault of extraction, such as a wrong `sources` or `exclude`"
    )


# A committed index


def stale_entries(run: Run[Options], tree: Snapshot, path: str) -> Iterator[Finding]:
    if not run.shared(_may_have_gone_stale):
        return
    current = index_of(run, tree, tree.paths())
    try:
        listed = parse_index(path, tree.text(path))
    except CannotCheck as error:
        fault = str(error).partition(";")[0] if path in tree else "it does not exist"
        identity = "\n".join(["", *dict.fromkeys(message.text for message in current)])
        yield _stale(path, f"the error index cannot be read: {fault}", identity)
        return
    for message in _lacking(run, current, listed):
        source = f"{message.path}:{message.line}"
        text = f'the index lacks "{shortened(message.text, 200)}", from {source}'
        yield _stale(path, text, f"+\n{message.text}")
    for anchor in _outdated(run, tree, current, listed):
        text = f'the index lists "{shortened(anchor, 200)}", which the source lacks'
        yield _stale(path, text, f"-\n{anchor}")


def _stale(path: str, message: str, identity: str) -> Finding:
    finding = Finding("ERR_INDEX_STALE", path, message, _HELP, (identity,))
    return finding._replace(whole_file=True, needs_whole_change=True, fixable=True)


def _lacking(run: Run[Options], current: list[Message], listed: list[Message]) -> list[Message]:
    """The first place of each message that the index should list, and does not."""
    listed_texts = _texts(listed)
    required = current
    if run.changed is None:
        # An audit has no base to inherit from, so it lets an index of 0.1.0 be what it was.
        first_kinds = [message for message in current if _was_always_indexed(message)]
        if listed_texts.isdisjoint(_texts(current) - _texts(first_kinds)):
            required = first_kinds
    lacking: dict[str, Message] = {}
    for message in required:
        if message.text not in listed_texts:
            lacking.setdefault(message.text, message)
    return list(lacking.values())


def _was_always_indexed(message: Message) -> bool:
    language = source_language(message.path)
    return message.use is Use.ERROR and language is not None and language.name in _FIRST_LANGUAGES


def _outdated(
    run: Run[Options], tree: Snapshot, current: list[Message], listed: list[Message]
) -> list[str]:
    """The anchors that neither the source has, nor the files that the index names for them.

    Which folders count as source differs between releases, and that makes no entry untrue.
    """
    unknown = _texts(listed) - _texts(current)
    paths = {one.path for one in listed if one.text in unknown and not is_source(run, one.path)}
    for messages in read_messages(run, tree, sorted(paths), errors_only=True).results.values():
        unknown -= _texts(messages)
    return sorted(unknown)


def _may_have_gone_stale(run: Run[Options]) -> bool:
    if run.changed is None or run.options.index in run.changed:
        return True
    changed = sorted(run.changed)
    now = _texts(index_of(run, run.target, changed))
    return any(_texts(index_of(run, base, changed)) != now for base in run.bases)


def _texts(messages: Iterable[Message]) -> set[str]:
    return {message.text for message in messages}


def regenerated(run: Run[Options], path: str) -> bytes:
    messages = index_of(run, run.target, run.target.paths())
    old_text = run.target.text(path)
    try:
        old = parse_index(path, old_text)
    except CannotCheck:
        # An index with a merge conflict in it is rewritten, but someone's other file is not.
        if old_text.strip() and '"anchor"' not in old_text:
            raise CannotCheck(f"{path} is not an error index; correct `index`") from None
        old = []
    if fault := shrinkage(path, old, messages):
        raise CannotCheck(f"{fault}; if it is right, run `pawl anchors index > {path}`")
    return render_index(messages).encode()
