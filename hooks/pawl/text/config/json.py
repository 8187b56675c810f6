"""JSON, and its dialects with comments and bare keys, all of which are JavaScript."""

from __future__ import annotations

from pawl.text import syntax
from pawl.text.config import Document, Malformed
from pawl.text.config.javascript import walk


def read(document: Document) -> None:
    root = syntax.parse("javascript", document.source)
    if root.has_error:
        raise Malformed("it is not valid JSON")
    walk(document, root)
