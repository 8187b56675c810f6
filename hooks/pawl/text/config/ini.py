"""INI files, and the `key = value` files of gcovr and Gradle, which have no sections."""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator

from pawl.text.config import Document, Malformed
from pawl.text.config.value import TABLE
from pawl.text.lines import Lines

_NO_SECTION = "no section"


class _Parser(configparser.RawConfigParser):
    """configparser keeps no positions, so each option is renamed to carry its line."""

    def __init__(self, text: str) -> None:
        super().__init__(strict=False, allow_no_value=True, default_section="")
        self._line = 0
        self.read_file(self._counted(text))

    def _counted(self, text: str) -> Iterator[str]:
        for self._line, line in enumerate(f"[{_NO_SECTION}]\n{text}".split("\n")):
            yield line

    def optionxform(self, optionstr: str) -> str:
        return f"{self._line} {optionstr}"


def read(document: Document) -> None:
    try:
        parser = _Parser(document.text)
    except (configparser.Error, AttributeError) as error:
        raise Malformed("it is not a valid INI file") from error
    text = re.sub(r"(?m)^[ \t]*[#;].*", lambda comment: " " * len(comment[0]), document.text)
    lines = Lines(text)
    for section in parser.sections():
        keys = () if section == _NO_SECTION else (section,)
        document.add(keys, 0, 0, TABLE)
        for option, value in parser.items(section):
            line, _, name = option.partition(" ")
            if value is None:
                continue
            start = end = text.index(name, lines.offset(int(line))) + len(name)
            for number, piece in enumerate(filter(None, value.split("\n"))):
                found = text.index(piece, end + (not number))
                start, end = start if number else found, found + len(piece)
            document.add((*keys, name.lower()), start, end, text[start:end])
