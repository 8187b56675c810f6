"""The settings of generated-fresh."""

from pawl.core.options import FilePath, GlobList, ListOf, PositiveNumber, Text
from pawl.core.rules import Rule


class _Word(Text):
    """One argument of a command, which may be empty."""

    def convert(self, value: str, where: str) -> str:
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "string"}


class GeneratorRule(Rule):
    output = FilePath("The generated file.")
    command = ListOf(_Word(), "The generator. It prints, or writes to {output}.")
    inputs = GlobList("The files that the output is made from.", default=["**"])
    needs = ListOf(
        FilePath(), "The large ignored folders to copy, in place of every package folder."
    ).optional()
    timeout = PositiveNumber("Seconds that the command may take.", default=120)

    def fault(self) -> str | None:
        if not self.command or not self.command[0].strip() or "\0" in "".join(self.command):
            return "`command` must be a program and then its arguments, one string each"
        return None

    def default_name(self) -> str:
        return self.output


Options = list[GeneratorRule]
