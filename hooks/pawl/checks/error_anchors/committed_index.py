"""Keeps a committed index of error messages in step with the source. It never grounds a row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import SourceFilter
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from collections.abc import Callable

    from pawl.checks.error_anchors.messages import Message
    from pawl.core.check import Finding

_HELP = "Run `pawl error-anchors --fix`, and commit the index with the change."


def stale_entries(run: Run[Options], snapshot: Snapshot) -> Iterator[Finding]:
    if not _may_have_gone_stale(run):
        return
    from pawl.checks.error_anchors.index_file import parse_index
    from pawl.checks.error_anchors.messages import index_of
    from pawl.checks.error_anchors.wording import SHOWN_CHARACTERS
    from pawl.core.check import Finding
    from pawl.text.escape import shortened

    path = run.options.index or ""

    def finding(message: str, identity: str) -> Finding:
        stale = Finding("ERR_INDEX_STALE", path, message, _HELP, (identity,))
        return stale._replace(whole_file=True, needs_whole_change=True)

    # Reversed, so that the first place of each message is the one that is kept.
    current = {one.text: one for one in reversed(index_of(run, snapshot, snapshot.paths()))}
    try:
        listed = {entry.text for entry in parse_index(path, snapshot.text(path))}
    except CannotCheck as error:
        fault = str(error).partition(";")[0] if path in snapshot else "it does not exist"
        yield finding(f"the error index cannot be read: {fault}", "\n".join(["", *current]))
        return
    for text in sorted(current.keys() ^ listed):
        shown = shortened(text, SHOWN_CHARACTERS)
        if new := current.get(text):
            yield finding(f'the index lacks "{shown}", from {new.path}:{new.line}', f"+\n{text}")
        else:
            yield finding(f'the index lists "{shown}", which the source lacks', f"-\n{text}")


def _may_have_gone_stale(run: Run[Options]) -> bool:
    if run.changed is None or run.options.index in run.changed:
        return True
    sources = sorted(filter(SourceFilter(run), run.changed))
    if not sources:
        return False
    from pawl.checks.error_anchors.messages import index_of

    now = _texts(index_of(run, run.target, sources))
    return any(_texts(index_of(run.quietly(), base, sources)) != now for base in run.bases)


def _texts(messages: Sequence[Message]) -> set[str]:
    return {message.text for message in messages}


def regenerated(run: Run[Options]) -> Callable[[str], str]:
    from pawl.checks.error_anchors.index_file import parse_index, render_index, shrinkage
    from pawl.checks.error_anchors.messages import index_of

    path = run.options.index or ""
    messages = index_of(run, run.target, run.target.paths())

    def rewrite(old_text: str) -> str:
        try:
            old = parse_index(path, old_text)
        except CannotCheck:
            # An index with a merge conflict in it is rewritten, but someone's other file is not.
            if old_text.strip() and '"anchor"' not in old_text:
                raise CannotCheck(f"{path} is not an error index; correct `index`") from None
            old = []
        if fault := shrinkage(path, old, messages):
            raise CannotCheck(f"{fault}; if it is right, run `pawl anchors index > {path}`")
        return render_index(messages)

    return rewrite
