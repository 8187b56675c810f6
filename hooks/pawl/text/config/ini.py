"""INI files, and `key = value` files with no sections, such as gradle.properties and .env.

The rules are those of configparser, which keeps no positions.
"""

from __future__ import annotations

import re

from pawl.text.config import TABLE, ConfigFile, Keys

_COMMENT = re.compile(r"(?m)^[ \t]*+[#;].*")
_BLANK_LINES = r"(?>(?:\n[ \t]*+(?=\n))*)"
_DEEPER_LINES = rf"(?>(?:{_BLANK_LINES}\n(?P=indent)[ \t]++\S.*+)*)"
# A section's heading, or a key whose value runs on over the lines that are indented further.
_ENTRY = re.compile(
    r"(?m)^(?P<indent>[ \t]*+)"
    rf"(?:\[(?P<section>.+)\]|(?P<key>[^=:\n]++)[=:](?P<value>.*+{_DEEPER_LINES}))"
)


def read(document: ConfigFile) -> None:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), document.text)
    section: Keys = ()
    for entry in _ENTRY.finditer(text):
        if entry["section"]:
            section = (entry["section"],)
            document.add(section, entry.start(), entry.start(), TABLE)
            continue
        value = entry["value"].lstrip()
        start = entry.end() - len(value)
        value = value.rstrip()
        document.add((*section, entry["key"].strip().lower()), start, start + len(value), value)
