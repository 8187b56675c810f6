"""What is known of one empty context from its file alone. This is what the cache holds."""

from typing import NamedTuple

#: What a variable that leads to a context holds: it, a closure around it, or a declared function.
CONTEXT, CLOSURE, FUNCTION = "context", "closure", "function"


class Call(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int
    #: The function as the file spells it, such as `stdctx.TODO`.
    written: str
    #: The enclosing function or package-level variable, and a digest of the code around the call.
    owner: str
    surroundings: int
    #: Whether any handle is in scope, and how to write the one to use, if one can be written.
    has_handle: bool
    handle: str
    in_ginkgo_file: bool
    #: A cleanup gets it, so only `strict` refuses it.
    in_cleanup: bool
    #: It is the direct parent of a context that can be cancelled.
    is_bounded: bool
    #: The package-level names by which a cleanup in another declaration could reach it.
    carriers: list[tuple[str, str]]
    #: The lowest Go that the file's `//go:build` line admits.
    constraint: int

    @property
    def name(self) -> str:
        return self.written.rpartition(".")[2]
