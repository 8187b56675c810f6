"""What is known of a Go file once it has been read. This is what the cache holds."""

from typing import NamedTuple

GINKGO = "github.com/onsi/ginkgo/v2"
#: Past this many names, listing a file's words is quicker than searching for each name.
MAX_SEARCHES = 30

# Why a test's context may not do in place of an empty one. Each is the note on what --fix leaves.
CLEANUP = "a cleanup uses it, or something made with it"
STORED = "it is stored where a later test may use it"
GOROUTINE = "a goroutine that the test does not wait for may report its cancellation"
UNKNOWN_HELPER = "a helper from another package gets it with the handle, perhaps for a cleanup"
EXPORTED = "other packages can call this helper, perhaps from a cleanup"
OUTLIVING = (CLEANUP, STORED, GOROUTINE, UNKNOWN_HELPER, EXPORTED)
COMPARED = "an empty context is compared here, or expected by a mock"
SYNCTEST = "a synctest bubble cannot wait on a context from outside it"
MEASURED = "the test counts allocations or goroutines, which a cancellable context changes"
FAKE_HANDLE = "a caller may pass a handle that has no context"
UNKNOWN_SUITE = "nothing in the file shows that the receiver is a testify suite"
UNBALANCED = "its function has a syntax error"
#: Not a reason in itself: a Ginkgo set-up node runs it, and ends before the spec does.
SET_UP = "set-up"

# How a file is read: as a `_test.go` file, as scaffolding, or only where a handle is in scope.
TEST, SCAFFOLDING, OTHER = "test", "scaffolding", "other"
#: A `_test.go` file that cannot call `t.Context()`. Nothing is fixed, so only cleanups matter.
OLD_TEST = "old test"
#: A file that does not import `testing` is read only for the contexts that it keeps.
UNDER_TEST = "under test"

# The part of a package-level name that is needed. USERS are the declarations that mention it.
WHOLE, RESULT, ARGUMENT, USERS = "whole", "result", "argument", "users"


class Hazard(NamedTuple):
    reason: str
    #: It is about the context itself, and not about a value, such as a client, made with it.
    is_direct: bool = False


IN_CLEANUP = Hazard(CLEANUP, is_direct=True)


class Need(NamedTuple):
    """A hazard that reaches a package-level name, which any file of the package may hold."""

    #: A method or a field has a dot before it.
    name: str
    part: str
    #: Which result or argument, from 0. A receiver is argument -1.
    place: int
    hazard: Hazard
    #: The arguments after that one are needed too.
    is_variadic: bool = False

    @property
    def concerns_any_file(self) -> bool:
        """Otherwise only a file that declares or assigns the name can meet it."""
        return self.part in (ARGUMENT, USERS)


class Call(NamedTuple):
    """A call of `context.Background` or `context.TODO`."""

    #: The line and column of its start, and of its end.
    place: tuple[int, int, int, int]
    #: Where it starts and ends in the file, and likewise the body of its declaration.
    offsets: tuple[int, int]
    body: tuple[int, int]
    #: How many calls stand before it in the file.
    number: int
    #: The function as the file spells it, such as `stdctx.TODO`.
    written: str
    #: The enclosing function or package-level variable.
    owner: str
    #: Whether any handle is in scope, and how to write the one to use, if one can be written.
    has_handle: bool
    handle: str
    #: With no handle in scope, how to write Ginkgo's stand-in for one, if a spec is running here.
    spec_handle: str
    #: It is the direct parent of a context that can be cancelled.
    is_bounded: bool
    #: It stands where no test's context is on offer, or nothing runs on it.
    is_exempt: bool
    hazards: frozenset[Hazard]
    #: The exported functions and methods that get it together with a handle.
    given_to: frozenset[str]

    @property
    def name(self) -> str:
        return self.written.rpartition(".")[2]

    @property
    def package(self) -> str:
        """What stands before the name, which is nothing for a dot import."""
        return self.written.removesuffix(self.name)


class Summary(NamedTuple):
    calls: list[Call]
    #: What its cleanups and other hazards need of the package.
    needs: frozenset[Need]
    #: The functions that it declares, and the variables and fields that it may put a context in.
    names: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()
    #: The lowest Go that its `//go:build` line admits.
    go_version: int = 0
    uses_ginkgo: bool = False
    has_fuzz_target: bool = False
