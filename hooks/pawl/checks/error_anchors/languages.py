"""What the one extractor needs to know of each language, in the names of its grammar."""

from __future__ import annotations

import re
from typing import NamedTuple


class Language(NamedTuple):
    #: The kinds of node that are string literals.
    strings: frozenset[str]
    #: The kinds that hold no message, whatever strings are in them.
    skipped: frozenset[str]
    #: A pattern for the calls, beyond those common to all languages, that report an error.
    error_calls: str
    #: Lower-case words, of which the name in every such call holds one.
    error_words: str
    #: The operator that joins strings.
    plus: str = "+"
    #: Whether `{{` in a format stands for one brace.
    doubles_braces: bool = False
    #: The keyword that raises an error.
    raises: str = ""
    #: A pattern for a whole function or class, where one can be told without parsing.
    definition: re.Pattern[bytes] | None = None


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


_JAVASCRIPT = Language(
    strings=_kinds("string template_string"),
    skipped=_kinds("import_statement"),
    error_calls="reject",
    error_words="reject",
    raises="throw",
)
LANGUAGES = {
    "go": Language(
        strings=_kinds("interpreted_string_literal raw_string_literal"),
        skipped=_kinds("import_declaration field_declaration"),
        error_calls=r"x?errors\.(?:New|Wrap|WithMessage)f?|(?:Fatal|Panic)\(\).*Msgf?",
        error_words="panic",
    ),
    "java": Language(
        strings=_kinds("string_literal"),
        skipped=_kinds(""),
        error_calls="severe|checkArgument|checkState|requireNonNull",
        error_words="severe checkargument checkstate requirenonnull",
        raises="throw",
    ),
    "javascript": _JAVASCRIPT,
    "php": Language(
        strings=_kinds("string encapsed_string heredoc nowdoc"),
        skipped=_kinds(""),
        error_calls="die|abort|emergency|error_log",
        error_words="die exit abort emergency",
        raises="throw",
        plus=".",
    ),
    "python": Language(
        strings=_kinds("string"),
        skipped=_kinds(""),
        error_calls=r"sys\.exit",
        error_words="sys.exit",
        raises="raise",
        definition=re.compile(
            rb"(\n[ \t]*+)(?:def|async def|class) \w+[(:[][^\n]*+(?:\1[ \t)][^\n]*+|\n(?=\n))*"
        ),
        doubles_braces=True,
    ),
    "rust": Language(
        strings=_kinds("string_literal raw_string_literal"),
        skipped=_kinds(""),
        error_calls="bail|anyhow|eyre|ensure|unreachable|unimplemented|todo|assert(?:_eq|_ne)?|expect"
        r"|(?:with_)?context|wrap_err_with|ok_or(?:_else)?|\w*Error::\w+",
        error_words="panic bail anyhow eyre ensure unreachable unimplemented assert expect context"
        " ok_or todo",
        doubles_braces=True,
    ),
    "tsx": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
}

# Grammars name the rest alike, or at least never use one name for two things.
BINARY = _kinds("binary_expression binary_operator")
JOINED = BINARY | _kinds("concatenated_string jsx_element")
ADJACENT = _kinds("concatenated_string parenthesized_expression jsx_expression")
CALLS = _kinds("call call_expression method_invocation")
ARGUMENTS = _kinds("argument_list arguments token_tree literal_value")
RAISES = _kinds("raise_statement throw_statement throw_expression exit_statement")
BODIES = _kinds("block statement_block compound_statement class_body")
SUBSCRIPTS = _kinds("subscript subscript_expression index_expression")
ASSIGNMENTS = _kinds(
    "assignment variable_declarator assignment_expression assignment_statement const_element"
    " const_spec var_spec short_var_declaration const_item static_item let_declaration"
)
#: Inside a literal: its text, and the marks around it. Any other named node is a hole.
TEXT = _kinds(
    "string_content string_fragment multiline_string_fragment escape_interpolation"
    " interpreted_string_literal_content raw_string_literal_content"
    " heredoc_body nowdoc_body nowdoc_string"
)
DELIMITERS = _kinds("string_start string_end heredoc_start heredoc_end")
#: Methods that return their string, at most with its holes filled.
FORMATTERS = (b"format", b"formatted", b"to_string", b"to_owned")

QUIET_CALLS = (
    r"(?<!errors\.)\b(?i:_*(?:log_?)?(?:debug|info|trace)(?:f|ln|w|s|context|ctx)?)|\bfine(?:r|st)?"
    r"|\.(?:at)?(?:Debug|Info|Trace)\(\)\s*\..*|\b(?:Log|Timber)\.[div]"
)
QUIET_LEVEL = rb"\(\s*(?:\w+,\s*)?[\w.:\\]*(?i:debug|info|trace|fine)\s*,"
ERROR_CALLS = (
    r"(?i:\w*(?:error|exception)(?:f|ln|w|s|context)?|(?:\w+_)?err|(?:fatal|panic)(?:f|ln|w)?"
    r"|critical)|Error\(\).*Msgf?"
)
ERROR_WORDS = "err exception fatal critical"
