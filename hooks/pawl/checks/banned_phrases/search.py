"""Reads the task files, and parses only those that can hold a phrase."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.banned_phrases.options import Options
from pawl.checks.banned_phrases.phrases import phrases_in_force, written_phrases
from pawl.checks.banned_phrases.sieve import Sieve
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.lines import MARKDOWN_ENDINGS, decode

if TYPE_CHECKING:
    from pawl.checks.banned_phrases.matching import Use

CODE = "ERR_BANNED_PHRASE"


def search(run: Run[Options], snapshot: Snapshot, files: Sequence[str]) -> Iterator[Finding]:
    phrases = phrases_in_force(run.options)
    accepted = written_phrases(run.options.ignore_phrases)
    sieve = Sieve(phrases)

    def read(path: str, data: bytes) -> list[Use]:
        source = decode(data).encode()
        if b"\0" in source:
            if path.lower().endswith((*MARKDOWN_ENDINGS, ".txt")):
                raise CannotCheck(f"{path} holds NUL bytes; save it as UTF-8 text")
            return []  # A picture, say, beside the task files.
        possible, first, last = sieve.sift(source)
        if not possible:
            return []
        from pawl.checks.banned_phrases.matching import uses

        skip_sections = run.options.skip_sections
        return list(uses(path, source, possible, (first, last), accepted, skip_sections))

    advice = {phrase.name: phrase.help for phrase in phrases}
    for path, found in run.read_files(snapshot, files, read).items():
        for name, written, identity, span in found:
            message = f'"{written[:80]}" leaves a hole where a fact should be'
            yield Finding(CODE, path, message, advice[name], identity, *span, rule=name)
