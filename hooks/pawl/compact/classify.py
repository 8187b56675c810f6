"""How likely a line is to tell of a failure, from its words alone and for any tool."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum


class Rank(IntEnum):
    FAILURE = 0  # It says that something failed.
    HINT = 1  # It complains more mildly, or stands next to a failure.
    PLAIN = 2  # Nothing is known of it.
    ROUTINE = 3  # It reports progress, or repeats other lines.
    ASIDE = 4  # It adds a little to another line: quoted source, a library's frame, a note.
    CHATTER = 5  # It is known to say nothing: a test that passed, a rule, a runner's footer.


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def _words(*words: str) -> re.Pattern[str]:
    """Whole words, and not parts of `error.c`, `src/errors/` or `--fail-under`."""
    return re.compile(rf"(?<![\w/-])(?<!\w\.)(?:{'|'.join(words)})(?![\w/]|[.-]\w)")


# The next four match at the start of a line.
_CHATTER = _any_of(
    # Tests that passed, whatever their names say.
    r"\W*+(?:(?<=[✓✔√] )|PASS(?:ED)?\b|SKIP(?:PED)?\b|ok(?: +\d|\s\s|$)|OK \]|RUN\b)",
    r".*(?:\.\.\. ?(?:ok|skipped|ignored)|::.* (?:PASSED|SKIPPED|XFAIL)|\. *+Passed|\)Skipped)\b",
    r".*(?:: OK| PASSED)$",
    # Rules, and rows of dots.
    r"[\W_]*+$|⎯⎯|(?:\S++ )?[.FEsxX]++ *+(?:\[ *+\d++%\])?$|\[(?:INFO|ERROR)\]\W*+$",
    # What configure scripts look for and can do without.
    r"(?:-- (?:Looking for|Performing Test)|checking (?:for|whether)) ",
    # The totals of test runners and linters.
    r"(?:=++ )?\d++ [a-z]++(?:, \d++ [a-z ]+?)* in [\d.]++s|!++ Interrupted: \d++ error",
    r"Ran (?:\d++ tests? in |all test suites)|FAILED \((?:failures|errors)=|test result: ",
    r" *+(?:Test Suites|Test Files|Tests|Snapshots|Time|Start at|Duration):? ++\d",
    r"[#\u2139] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]++$",
    r" *+\d++ (?:passing|failing)\b|Found \d++ errors?\b|✖ \d++ problems?|\[\*\] \d++ fixable",
    # Their headings and standing advice.
    r" *+(?:# Subtest: |duration_ms: |\d++\.\.\d++$|=== (?:CONT|NAME|PAUSE) )|TAP version",
    r"failures:$|✖ failing tests:|Node\.js v\d|-- Docs: |note: (?:run with|Some details)",
    r"For more information about|Some errors have detailed|A complete log of this run",
    r"\[ERROR\] (?:To see the full|Re-run Maven|For more information|\[Help|Please refer)",
    # Where npm, pnpm, Turborepo and make were.
    r"> \S+@\S++ \S|(?:code \d++|command failed|(?:path|location) \S++)$|command sh -c",
    r"Scope: \d|cache (?:miss|hit|bypass), |\S++ ++WARNING  command finished with error",
    r"g?make\S*+ (?:(?:Entering|Leaving) directory|Target .* not remade)",
)
_ASIDE = _any_of(
    r" *+(?:> *+)?\d*+ *+[|│╵](?: *+[\^~|]|(?<=\d .)(?! ERROR ))",
    r"- (?:hook id|exit code|duration): ",  # pre-commit
    r"\S++ note: ",
)
_PROGRESS = re.compile(r"[\W\d]*+(?:[A-Za-z]{2,}ing |INFO\b|DEBUG\b|Start ++\d)")
# What a runner adds to say that the program it ran has failed.
_EPILOGUE = _any_of(
    r"g?make\S*+ \*\*\* \[.*\] Error |FAIL(?:$|\t)|Failed$|\W*+(?:ELIFECYCLE|ERR_PNPM_RECURSIVE)",
    r"Lifecycle script|collect2: |error: (?:could not compile|test failed, to rerun)",
    r"(?i:(?!.*:$).*\bexit(?:ed)?(?: with)?(?: code| status)?:? \(?\d)",
    r"(?i:(?!.*:$).*(?:command|session) \S.*failed)",
    r"(?i:.*(?:build fail|evaluation failed|: failed$|: FAIL (?:code|✖)))",
)

# npm starts every line so, even those of its usage text.
_NPM_PREFIX = re.compile(r"^npm (?:error|ERR!) ?")
_LIBRARY_FRAME = re.compile(r"(?:/usr/|node_modules/|-packages/|/gems/|\.\./|node:)[^\s:]*+:\d")

# The next five match in lower-case text.
_NO_FAILURE = re.compile(
    r"\b(?:(?:0(?: \w++)?|no|without) (?:error|fail|abort)\w*+|(?:error|fail)\w*+[:= ]++0\b)"
)
_FAILURE = _words(
    r"(?:\w++\.){0,8}\w*?(?:error|exception)|errors|err|err_\w++|code e[a-z]{3,}+|fatal|critical",
    r"fail(?:s|ed|ures?|ing)?|not ok|[✖✗✘×✕❌]|\*\*\* \w++|assertion|violations?|conflicts?",
    r"panic(?:ked)?|abort(?:ed|ing)?|crash(?:ed)?|killed|segfault|segmentation fault|core dumped",
    r"denied|refused|rejected|timed out|out of memory|no space left|undefined|unbound|invalid",
    r"cannot|can't|could not|couldn't|unable to|not found|no such|not met",
    r"exit(?:ed)?(?: with)?(?: code| status)?:? \(?[1-9]\d*+",
)
# Part of everything that `_FAILURE` matches, or a leading place. It is many times faster.
_PREFILTER = _any_of(
    r"e(?:rr|xception|xit)|fa(?:il|tal)|c(?:ritical|onflict|rash|o[rd]e [de])|[✖✗✘×✕❌]|\*\*\* ",
    r"n(?:ot |o s|'t)|un(?:able|defined|bound)|assertion|violation|invalid|panic|abort|killed",
    r"seg[fm]|denied|re(?:fus|ject)ed|timed out|out of memory|cannot|\n[^\s:]++:\d",
)
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")
_HINT = _words(
    r"\w*?warn(?:ings?)?|problems?|issues?|wrong|bad|broken|illegal|vulnerab\w++|timeout",
    r"not?|never|\w+n't|must|should|would|require[ds]|already|missing|lacks?|duplicate\w*+",
    r"un(?:known|recogni[sz]ed|expected|supported|resolved|used)|in(?:compatible|sufficient)",
    r"expected|actual|got|mismatch|differs?|diff|modified|outdated|out of|stale|expired",
    r"too \w++|exceed\w++|below",
)
_MILD_LEVEL = re.compile(r"[\W\d]*+(?:\S++ )?\W*+(?:trace|debug|info|hint|help|warn(?:ing)?)\b")

#: `a.py:12`, `a.ts(12,3)`, `a.pl line 12` or `"a.py", line 12`.
PLACE = re.compile(r"(?<![\w.@/\\-])([\w.@/\\-]++)(?::|\(|\"?,? line )\d")
#: The start of a line whose whole job is to state an error, as a pattern to build on.
ERROR_LEAD = (
    r"(?:E {3,}+| *+(?:\| |Caused by: |\[cause\]: )?)"
    r"(?:[\w.$]*?(?:Error|Exception): |(?:error|fatal|ERROR|FATAL|panic): )"
)
_STATES_ERROR = re.compile(rf"{ERROR_LEAD}|(?:\S++ )?[\W\d]*+(?i:error|fatal)\b.{{10}}")


def classify(line: str) -> Rank:
    line = _NPM_PREFIX.sub("", line)
    if _CHATTER.match(line):
        return Rank.CHATTER
    if _ASIDE.match(line):
        return Rank.ASIDE
    lower = _NO_FAILURE.sub("", line.lower())
    if _FAILURE.search(lower):
        return Rank.HINT if is_mild(line) else Rank.FAILURE
    if _LIBRARY_FRAME.search(line):
        return Rank.ASIDE
    if _HINT.search(lower):
        return Rank.HINT
    return Rank.ROUTINE if _PROGRESS.match(line) else Rank.PLAIN


def prefilter(text: str) -> Iterator[int]:
    """The index of each line that may rank as a failure. Each line starts with its line feed."""
    lower = text.lower()
    # A huge log mostly repeats a few lines with other numbers. One search of each halves its time.
    shapes = set(lower.encode(errors="replace").translate(_DIGITS_ALIKE).split(b"\n"))
    if not _PREFILTER.search(b"\n".join([b"", *shapes]).decode()):
        return
    index, start = -1, 0
    while found := _PREFILTER.search(lower, start):
        index += lower.count("\n", start, found.end())
        yield index
        start = lower.find("\n", found.end())
        if start < 0:
            return


def is_mild(line: str) -> bool:
    """Whether the line calls itself a warning, or less."""
    return bool(_MILD_LEVEL.match(line.lower()))


def is_epilogue(line: str) -> bool:
    return bool(_EPILOGUE.match(_NPM_PREFIX.sub("", line)))


def states_error(line: str) -> bool:
    """Whether the line starts as `error: ...` does, and does not merely mention one."""
    return bool(_STATES_ERROR.match(_NPM_PREFIX.sub("", line))) and not is_epilogue(line)


def telling_lines(output: str) -> list[str]:
    """What matters of a failing test's own output: its last complaints, or else its last line."""
    lines = [line for line in output.split("\n")[-200:] if line.strip()]
    unindented = [line for line in lines if line[0] != " "]  # The others are frames and source.
    ranked = [(line, classify(line)) for line in unindented]
    failures = [line for line, rank in ranked if rank is Rank.FAILURE]
    hints = [line for line, rank in ranked if rank is Rank.HINT]
    return failures[-3:] or hints[-2:] or lines[-1:]
