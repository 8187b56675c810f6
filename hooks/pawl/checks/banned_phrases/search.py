"""Reads the task files, and parses only those that can hold a phrase."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.banned_phrases.phrases import phrases_in_force, written_phrases
from pawl.checks.banned_phrases.sieve import Sieve
from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.formats.text import decode
from pawl.snapshots.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.banned_phrases.matching import Use


def search(job: Job, snapshot: Snapshot, files: Sequence[str]) -> Iterator[Finding]:
    phrases = phrases_in_force(job.options)
    accepted = written_phrases(job.options["ignore-phrases"])
    sieve = Sieve(phrases)

    def read(path: str, data: bytes) -> list[Use]:
        source = decode(data).encode()
        possible, first, last = sieve.sift(source)
        if not possible or b"\0" in source:
            return []
        from pawl.checks.banned_phrases.matching import uses

        skip_sections = job.options["skip-sections"]
        return list(uses(path, source, possible, (first, last), accepted, skip_sections))

    advice = {phrase.name: phrase.help for phrase in phrases}
    for path, found in job.scan(snapshot, files, read).items():
        for name, written, sentence, line_words, *span in found:
            message = f'"{written[:80]}" leaves a hole where a fact should be'
            # Lines such as "Owner: TBD" run together as one sentence. One that stands
            # unchanged is the same finding, whatever happened to its neighbours.
            identity = (f"{name}\n{sentence}", f"{name}\n{path}\n{line_words}")
            line, column, end_line, end_column = span
            yield Finding(
                "ERR_BANNED_PHRASE",
                path,
                message,
                advice[name],
                identity,
                line,
                column,
                end_line,
                end_column,
                rule=name,
            )
