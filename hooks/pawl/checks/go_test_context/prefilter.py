"""What a glance at a Go file's raw text can tell, so that most files need no closer reading."""

import re
from collections.abc import Iterator

from pawl.checks.go_test_context.records import MAX_SEARCHES, OTHER
from pawl.text import go
from pawl.text.lines import occurrences

# A file may hold a call, may bear on another file's calls, or neither.
MAY_CALL, EVIDENCE, IRRELEVANT = "may call", "evidence", "irrelevant"

# Two searches that open with a literal are quicker than one for either word.
_BACKGROUND = re.compile(r"Background[ \t)]*\(")
_TODO = re.compile(r"TODO[ \t)]*\(\s*[)/]")  # Not the comment `TODO(name)`.
# A test file with none of these passes no context on, and starts no hazard.
_EVIDENCE_WORDS = (
    "ontext",
    "Cleanup",
    "/ginkgo",
    "go func",
    ".Do(",
    "TestMain",
    ".T{}",
    "new(test",
)
ONCE_DO = r"[ \t](?P<once>\w++)\.Do(?P<bracket>\()func\(\)"  # Not a field, as in `s.once.Do(`.
_VAR = re.compile(
    r"""
    \nvar [ ]
    (?: (?P<name> \w+ )
      | \( (?P<group> (?> (?: \n\t.*+ | \n(?=\n) )* ) )    # Indented lines and empty ones.
    )
    """,
    re.VERBOSE,
)
_NAME_IN_A_GROUP = re.compile(r"\n\t(\w+)")
# What follows a variable's name where something is put in it.
_STORE = re.compile(
    r"""
    [\w.\[\]"]{0,80}+                                   # shared.clients["a"]
    (?: (?: ,[ ]\w+ ){0,9} [ ]=[ ] | [ ]<-[ ] | (?<=Store) \( )
    """,
    re.VERBOSE,
)


def is_test_code(text: str, role: str) -> bool:
    return role != OTHER or '"testing"' in text


def kind_of(text: str, role: str) -> str:
    if go.is_generated(text):
        return IRRELEVANT
    if not is_test_code(text, role):
        return EVIDENCE if _may_keep_a_context(text) else IRRELEVANT
    if _BACKGROUND.search(text) or _TODO.search(text):
        return MAY_CALL
    return EVIDENCE if any(word in text for word in _EVIDENCE_WORDS) else IRRELEVANT


def _may_keep_a_context(text: str) -> bool:
    """Whether a function that takes a context uses a `sync.Once` or a variable of the package."""
    if '"context"' not in text:
        return False
    variables = _package_variables(text)
    if not variables and ".Do(func" not in text:
        return False
    code = "".join(_functions_taking_a_context(text))
    if ".Do(func" in code and re.search(ONCE_DO, code):
        return True
    return _assigns_any(code, variables)


def _assigns_any(code: str, variables: set[str]) -> bool:
    if len(variables) > MAX_SEARCHES:
        variables = variables & set(re.findall(r"\w+", code))
    if len(variables) > MAX_SEARCHES:
        return True
    for name in variables:
        for offset in occurrences(name, code):
            if code[offset - 1] in " \t" and _STORE.match(code, offset + len(name)):
                return True
    return False


def _package_variables(text: str) -> set[str]:
    variables = set()
    for name, group in _VAR.findall(text):
        variables.update([name] if name else _NAME_IN_A_GROUP.findall(group))
    return variables - {"_"}


def _functions_taking_a_context(text: str) -> Iterator[str]:
    for rest in text.split("\nfunc ")[1:]:
        header = rest[: rest.find("{\n")]
        if ".Context" in header:
            yield rest.partition("\n}\n")[0]
