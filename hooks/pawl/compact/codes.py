"""The stable code for an error's message."""

from __future__ import annotations

import re

from pawl.compact.failure import FailureKind

FAILED = "ERR_FAILED"
_BY_KIND = {FailureKind.TEST: "ERR_TEST_FAILED", FailureKind.STATIC: "ERR_LINT_SYNTAX"}

# These quote the values that a test compared, which say nothing of the cause.
_ASSERTION = re.compile(
    r"(?:[\w.]*\.)?(?:Assertion(?:Failed)?Error|ComparisonFailure)\b"
    r"|Failed(?::| asserting)|assert(?:ion)? |(?:Error: )?expect\(|Not equal:"
)

# The first code with a wording that matches wins, so a null comes before a TypeError.
_WORDINGS = {
    "ERR_DB_FOREIGN_KEY": (
        r"(?i:foreign[ _]?key (?:constraint|violation))|ForeignKey(?:Violation|Constraint)",
        r"ORA-0229[12]|Referential integrity constraint|an invalid foreign key|_FOREIGNKEY",
    ),
    "ERR_MODULE_NOT_FOUND": (
        r"ModuleNotFoundError|No module named|^ImportError|\[import-(?:not-found|untyped)\]",
        r"Cannot find (?:module|package)|MODULE_NOT_FOUND|Could not locate module|no-unresolved",
        r"Failed to (?:resolve import|load url)|Can't resolve '",
        r"no required module provides|cannot find (?:package|module)|is not in (?:std|GOROOT)",
        r"missing go\.sum entry|could not import ",
        r"unresolved import|can't find crate|file not found for module|undeclared crate",
        r"unresolved module|ClassNotFoundException|NoClassDefFoundError|package \S+ does not exist",
        r"(?:Class|Interface|Trait) [\"']\S+ not found|Failed opening required",
        r"Could not find or load main class",
    ),
    "ERR_NULL_POINTER": (
        r"(?:^|\s)(?:Type|Attribute)Error: .*\bNoneType\b|'NoneType' object|Item \"None\" of",
        r"Unsupported (?:\w+ )?(?:operand|target) .*\bNone\"",
        r"\"None\" (?:has no attribute|not callable)|\"[^\"]*\bNone\" is not indexable",
        r"Cannot (?:read|set) propert.* of (?:undefined|null)|Cannot destructure property",
        r"\b(?:undefined|null) is not (?:an object|iterable)|Cannot convert undefined or null",
        r"(?:possibly|The value) '(?:null|undefined)'",
        r"nil pointer dereference|entry in nil map|on a `None` value|NullPointerException",
        r"(?:function \S+|property \S+) on null|[Vv]alue of type null",
    ),
    "ERR_NETWORK_TIMEOUT": (
        r"\bTimeoutError\b(?!.*(?:[Ww]aiting|locator|QueuePool))|socket\.timeout",
        r"(?:Connect|Connection|Read|Write|Socket|Http|Headers|Body|Server|Gateway)Timeout",
        r"(?i:(?:connect|connection|read|request|operation|handshake|socket) timed? ?out)",
        r"E(?:SOCKET)?TIMEDOUT|timeout of \d+ms exceeded|urlopen error timed out|\bTimedOut\b",
        r"UND_ERR_\w+_TIMEOUT|cURL error 28|network timeout",
        r"i/o timeout|context deadline exceeded|Client\.Timeout|DEADLINE_EXCEEDED",
    ),
    "ERR_LINT_SYNTAX": (
        r"^(?:SyntaxError(?!.*JSON)|IndentationError|TabError|ParseError:)|^syntax error",
        r"Parsing error|Transform failed|\[syntax\]",
    ),
    "ERR_TYPE_MISMATCH": (
        r"^TypeError\b(?!: fetch failed)|ClassCastException|interface conversion:",
        r"(?i:incompatible (?:types?|return value type|default))|(?:Unsupported|bad) operand type",
        r"\[(?:arg-type|assignment|return-value|call-overload|(?:list|dict|typeddict)-item)\]",
        r"is not assignable to|TS(?:2345|235[23]|236[2357]|2739|274[01]|2769)\b|Invalid index type",
        r"cannot use .* as .* value|cannot convert |mismatched types|of wrong type|^E0277",
    ),
}
_PATTERNS = {code: re.compile("|".join(wordings)) for code, wordings in _WORDINGS.items()}


def code_for(summary: str, kind: FailureKind) -> str:
    if not _ASSERTION.match(summary):
        for code, pattern in _PATTERNS.items():
            if pattern.search(summary):
                return code
    return _BY_KIND.get(kind, FAILED)
