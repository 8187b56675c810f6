"""JSON, and its dialects with comments and bare keys, all of which are JavaScript."""

from __future__ import annotations

from pawl.checks.coverage_ratchet.readers import Document, Malformed
from pawl.checks.coverage_ratchet.readers.javascript import walk
from pawl.formats import syntax


def read(document: Document) -> None:
    root = syntax.parse("javascript", document.source)
    if root.has_error:
        raise Malformed("it is not valid JSON")
    walk(document, root)
