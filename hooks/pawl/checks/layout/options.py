"""The settings of layout."""

from pawl.checks.layout.templates import Template, TemplateOption
from pawl.core.options import GlobList, ListOf
from pawl.core.rules import Rule


class LayoutRule(Rule):
    each = TemplateOption("The files that need companions. {name} captures a part.").optional()
    requires = ListOf(TemplateOption(), "The companions, with each {name}.", default=[])
    forbid = GlobList("Paths that must not exist.", default=[])
    except_ = GlobList("Files that the rule leaves alone.", default=[])

    def fault(self) -> str | None:
        each, requires, forbid = self.each, self.requires, self.forbid.globs
        if bool(each) != bool(requires) or bool(each) == bool(forbid):
            return "give both `each` and `requires`, or else `forbid`"
        if named := [glob for glob in forbid if Template(glob).names]:
            return f"`forbid` takes plain globs; write * for the {{name}} in '{named[0]}'"
        if each and (
            unknown := sorted(name for one in requires for name in one.names - each.names)
        ):
            return f"`requires` uses {{{unknown[0]}}}, which `each` does not have; correct the name"
        return None

    def default_name(self) -> str:
        return self.each.text if self.each else self.forbid.globs[0]


Options = list[LayoutRule]
