"""The settings of confine."""

from pawl.core.options import Choice, GlobList, ListOf, Pattern, Text
from pawl.core.rules import PathRule

CODE = "code"
COMMENTS = "comments"
STRINGS = "strings"
PLACES = (CODE, COMMENTS, STRINGS)


class ConfineRule(PathRule):
    patterns = ListOf(Pattern(), "Regular expressions for the shape.")
    paths = GlobList("The files to read.", default=["**"])
    in_ = ListOf(Choice(PLACES), "Where a match counts. Without it: code and strings.").optional()
    only_in = GlobList("Where the shape may live. Without it: in one directory.").optional()
    use = Text("The primitive to reuse, named in the refusal.").optional()

    def fault(self) -> str | None:
        if not self.patterns:
            return "`patterns` is empty; add a pattern"
        if self.in_ == []:
            return '`in` is empty; list any of "code", "comments" and "strings"'
        return None

    def default_name(self) -> str:
        return self.patterns[0].text

    def reads(self, path: str) -> bool:
        return self.selects(self.paths, path)


Options = list[ConfineRule]
