"""The settings of doc-symbols."""

from pawl.core.options import GlobList, Table


class Options(Table):
    paths = GlobList("The documents, in place of every Markdown file.").optional()
