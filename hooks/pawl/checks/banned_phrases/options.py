"""The settings of banned-phrases."""

from pawl.core.options import Either, GlobList, ListOf, Pattern, Table, TableOf, Text


class PhraseTable(Table):
    text = Text("The words, matched whole and in any letter case.").optional()
    pattern = Pattern("A regular expression, matched in any letter case.").optional()
    help = Text("What to write instead.").optional()

    def fault(self) -> str | None:
        return "give `text` or `pattern`" if bool(self.text) == bool(self.pattern) else None


_PHRASE = Either(Text(), TableOf(PhraseTable))


class Options(Table):
    paths = GlobList("The task files, in place of the default paths.").optional()
    phrases = ListOf(_PHRASE, "The phrases, in place of the default ones.").optional()
    extend_phrases = ListOf(_PHRASE, "Further phrases.", default=[])
    ignore_phrases = ListOf(_PHRASE, "Phrases, or longer wordings, to accept.", default=[])
    skip_sections = ListOf(
        Text(), "Headings whose sections are not read.", default=["Dev Agent Record", "QA Results"]
    )
