"""The settings of coverage-ratchet."""

from pawl.core.options import Choice, Glob, ListOf, Pattern, Table, TableOf, Text


class FloorRule(Table):
    path = Glob("The file that holds the number.")
    key = Text("Its dotted key, in TOML, YAML, JSON, INI, XML or JavaScript.").optional()
    pattern = Pattern("A regular expression with the number in a group.").optional()
    direction = Choice(("up", "down"), "The way that it may move.", default="up")

    def fault(self) -> str | None:
        return "give `key` or `pattern`" if bool(self.key) == bool(self.pattern) else None


class Options(Table):
    floors = ListOf(TableOf(FloorRule), "Home-made floors and budgets.", default=[])
