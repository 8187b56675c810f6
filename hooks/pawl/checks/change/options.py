"""The settings of change."""

from pawl.core.options import Choice, GlobList, ListOf, Pattern
from pawl.core.rules import PathRule

ADD = "add"
EDIT = "edit"
DELETE = "delete"


class ChangeRule(PathRule):
    paths = GlobList("The files that the rule guards.")
    refuse = ListOf(Choice((ADD, EDIT, DELETE)), "What a change may not do to them.", default=[])
    needs = GlobList("Files of which one must change when they do.", default=[])
    pattern = Pattern("Guards what its group captures in the files, and not the files.").optional()

    def fault(self) -> str | None:
        if not self.paths.globs:
            return "`paths` is empty; add a glob"
        if bool(self.refuse) == bool(self.needs.globs):
            return "give either `refuse` or `needs`"
        return None

    def default_name(self) -> str:
        return self.paths.globs[0]

    def guards(self, path: str) -> bool:
        return self.selects(self.paths, path)


Options = list[ChangeRule]
