"""Regular expressions that users wrote, which may be wrong or may never finish."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from pawl.errors import CannotCheck

if TYPE_CHECKING:
    import regex

TIMEOUT_SECONDS = 2
MAX_MATCHES = 100_000  # In one file. Each can become a finding, which takes time and memory.


class PatternTimeout(CannotCheck):
    """Stops a check at once: every further file could take as long again."""


class UserPattern:
    """`where` names the setting that holds it. `^` and `$` match at each line."""

    def __init__(self, text: str, where: str, *, any_case: bool = False) -> None:
        self.text = text
        self.where = where
        self._any_case = any_case

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        import regex

        flags = regex.MULTILINE | (regex.IGNORECASE | regex.FULLCASE if self._any_case else 0)
        try:
            return regex.compile(self.text, flags)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise CannotCheck(
                f"{self.where}: '{self.text}' is not a valid pattern ({error}); correct it"
            ) from error

    def matches(self, text: str, path: str) -> list[regex.Match[str]]:
        """Every match in `text`, which comes from the file `path`."""
        matches = self._first_matches(text, path, MAX_MATCHES + 1)
        if len(matches) > MAX_MATCHES:
            raise CannotCheck(
                f"{self.where}: the pattern '{self.text}' matches more than {MAX_MATCHES:,} times"
                f" in {path}; narrow it, or add the file to `exclude` in pawl's settings"
            )
        return matches

    def is_in(self, text: str, path: str) -> bool:
        return bool(self._first_matches(text, path, 1))

    def _first_matches(self, text: str, path: str, count: int) -> list[regex.Match[str]]:
        try:
            return list(islice(self.compiled.finditer(text, timeout=TIMEOUT_SECONDS), count))
        except (TimeoutError, MemoryError) as error:
            raise PatternTimeout(
                f"{self.where}: the pattern '{self.text}' did not finish in {TIMEOUT_SECONDS} s"
                f" on {path}; remove its nested or overlapping repeats"
            ) from error

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserPattern) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"UserPattern({self.text!r})"
