"""The settings of error-anchors."""

from pawl.core.options import FilePath, Flag, GlobList, ListOf, Table, Text

_COLUMNS = [
    "error_anchor",
    "anchor",
    "error",
    "error message",
    "error text",
    "error string",
    "message",
]


class Options(Table):
    docs = GlobList("The guides, in place of the default paths. Each is read whole.").optional()
    sources = GlobList("The files whose messages count, in place of all source code.").optional()
    columns = ListOf(Text(), "The headers of error columns.", default=_COLUMNS)
    strict = Flag("A heading that is a code span must be in the source too.", default=False)
    index = FilePath("A committed index of error messages, to be kept up to date.").optional()
