"""The settings of confine."""

from pawl.core.options import GlobList, ListOf, Pattern, Text
from pawl.core.rules import Rule


class ConfineRule(Rule):
    patterns = ListOf(Pattern(), "Regular expressions for the shape.")
    paths = GlobList("The files to read.", default=["**"])
    only_in = GlobList("Where the shape may live. Without it: in one directory.").optional()
    use = Text("The primitive to reuse, named in the refusal.").optional()

    def fault(self) -> str | None:
        return None if self.patterns else "`patterns` is empty; add a pattern"

    def default_name(self) -> str:
        return self.patterns[0].text


Options = list[ConfineRule]
