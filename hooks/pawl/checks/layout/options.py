"""The settings of layout."""

from pawl.checks.layout.templates import Match, Template, TemplateOption
from pawl.core.options import GlobList, ListOf, Pattern, PositiveInteger, Text
from pawl.core.rules import PathRule, names_foreign_files
from pawl.text import roles

_DEMANDS = "`requires`, `contains`, `max-lines` or `unique`"


class LayoutRule(PathRule):
    each = TemplateOption("The files that the rule is about. {name} captures a part.").optional()
    requires = ListOf(TemplateOption(), "Their companions, with each {name}.", default=[])
    contains = ListOf(Pattern(), "Regular expressions that each file must match.", default=[])
    max_lines = PositiveInteger("The longest file. One that is over may not grow.").optional()
    unique = Text("The name of a capture that no two files may share.").optional()
    forbid = GlobList("Paths that must not exist.", default=[])

    def fault(self) -> str | None:
        has_demand = bool(self.requires or self.contains or self.max_lines or self.unique)
        if bool(self.each) != has_demand or bool(self.each) == bool(self.forbid.globs):
            return f"give both `each` and {_DEMANDS}, or else `forbid`"
        for glob in self.forbid.globs:
            if Template(glob).names:
                return f"`forbid` takes plain globs; write * for the {{name}} in '{glob}'"
        captured = self.each.names if self.each else set()
        for template in self.requires:
            for name in sorted(template.names - captured):
                return f"`requires` uses {{{name}}}, which `each` does not have; correct the name"
        if self.unique and self.unique not in captured:
            return f"`unique` is '{self.unique}'; give the name of a {{capture}} in `each`"
        return None

    def default_name(self) -> str:
        return self.each.text if self.each else self.forbid.globs[0]

    def forbids(self, path: str) -> bool:
        return self.selects(self.forbid, path)

    def match(self, path: str) -> Match | None:
        """What `each` makes of the file. None when the rule is not about it."""
        if not self.each:
            return None
        match = self.each.match(path, shortest=self.unique)
        if not match or self.except_(path):
            return None
        if roles.is_foreign(path) and not names_foreign_files(self.each.text):
            return None
        return match

    def is_affected_by(self, path: str) -> bool:
        is_companion = any(template.match(path) for template in self.requires)
        return is_companion or self.forbids(path) or bool(self.match(path))


Options = list[LayoutRule]
