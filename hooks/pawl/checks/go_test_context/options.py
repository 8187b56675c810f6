"""The settings of go-test-context."""

from pawl.core.options import Flag, GlobList, Table


class Options(Table):
    strict = Flag("Refuse every call in scope, whatever surrounds it.", default=False)
    scaffolding = GlobList("Further files to treat as test files.", default=[])
    paths = GlobList("The Go files to read, in place of the default paths.").optional()
