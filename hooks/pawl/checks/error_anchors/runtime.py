"""The text in a quote that no source holds: what a runtime adds, and the system's own errors."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import NamedTuple

from pawl.checks.error_anchors.templates import ANGLED_NAME, with_plain_marks

# What a runtime or a logger puts around a message

_MAX_READINGS = 12
_LEAD_IN = r'(?:Uncaught |Caused by: |Exception in thread "[^"]*" |Unhandled exception\. )'
_ERROR_TYPE = r"[\w.:\\$]{0,200}?(?:Error|Exception|Warning): "
_SEVERITY = r"(?i:error|fatal|panic|warn|warning)(?:\[\w+\])?: "
_TIME = r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d:\d\d)[\d:.,+Z-]*(?:[AP]M)?\]?(?: [-|])? "
_LEVELS = "ERROR|ERRO|ERR|WARNING|WARN|WRN|FATAL|FTL|CRITICAL|SEVERE|INFO|DEBUG"
_LEVEL = (
    rf"(?:(?:{_LEVELS})\b(?:\[[^]]*\])?|\[(?i:{_LEVELS}) ?\]|(?i:{_LEVELS})(?= \S+[./:]\S)"
    rf"|level=\w+|[EWF]\d{{4}}(?= \d\d:))(?: ?[:|-])? ?"
)
# After a level: a thread, a process, a logger's name, or a file and line.
_LOGGER = (
    r"(?:\[[^]]*\]|[\d:.]+ |--- |\w+(?:(?:[./-]|::)\w+)+(?::\d+)?[]: ]|\w+:(?=\w)"
    r"|\w+(?= [-|] )) ?(?:[:|>-] )?"
)
_SYMBOL = r"[^\w\s\"'`<{\[(%$./~-]{1,3} |\[[!x]\] "
_PREFIX = rf"{_LEAD_IN}|{_ERROR_TYPE}|{_SEVERITY}|(?P<log>{_TIME}|{_LEVEL})|{_SYMBOL}"
_NAME_PREFIX = r"(?:\w+[.:\\$]{1,2})*(?P<before_colon>[\w-]+): |\[(?P<in_brackets>[\w-]+)\]:? "
_MESSAGE_FIELD = r'\b(?:msg|message|event)(?:=|": ?)"((?:[^"\\]|\\.)+)"'
_TRAILING_FIELDS = r'(?>(?:,? [\w.-]+=(?:"(?:[^"\\]|\\.)*"|\S*+))+)$| \{ ?"\w+": ?.*\}$'


class Reading(NamedTuple):
    """What may be left of a quote when the additions are taken off."""

    text: str
    #: Classes or codes that were taken off. The reading holds only if the source has them.
    names: tuple[str, ...] = ()


def normalised(text: str) -> str:
    return " ".join(with_plain_marks(text).split())


@lru_cache(maxsize=256)  # Each step that judges a quote asks again.
def readings(quote: str) -> tuple[Reading, ...]:
    """The quote itself, then ever less of it."""
    text = normalised(quote).replace("[...]", "...").replace("<...>", "...")
    found = [Reading(text)]
    if field := re.search(_MESSAGE_FIELD, text):
        found.append(Reading(field[1].replace('\\"', '"')))
    is_log_line = False
    while len(found) < _MAX_READINGS:
        text, names = found[-1]
        prefix = re.match(_PREFIX, text)
        if not prefix and is_log_line:
            prefix = re.match(_LOGGER, text)
        if not prefix and (prefix := re.match(_NAME_PREFIX, text)):
            names += (prefix["before_colon"] or prefix["in_brackets"],)
        if not prefix:
            break
        is_log_line = is_log_line or bool(prefix.groupdict().get("log"))
        found.append(Reading(text[prefix.end() :], names))
    if member := re.fullmatch(r"(?:\w+(?:\.|::))*([A-Z]\w*)(?:\.|::)([A-Z]\w+)", text):
        found.append(Reading(member[2], (*names, member[1])))  # A constant, with its enum.
    for text, names in list(found):
        if ("=" in text or text.endswith("}")) and (fields := re.search(_TRAILING_FIELDS, text)):
            found.append(Reading(text[: fields.start()].strip('"'), names))
    return tuple(reading for reading in found if reading.text)


# The system's errors. They are listed because `errno` and `os.strerror` differ between machines.

_ERRNO_NAMES = """
    2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN AI_AGAIN ALREADY BADF BADMSG BUSY CANCELED
    CHILD CONNABORTED CONNREFUSED CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG HOSTDOWN
    HOSTUNREACH ILSEQ INPROGRESS INTR INVAL IO ISCONN ISDIR LOOP MFILE MLINK MSGSIZE NAMETOOLONG
    NETDOWN NETRESET NETUNREACH NFILE NOBUFS NODATA NODEV NOENT NOEXEC NOLCK NOMEM NOPROTOOPT NOSPC
    NOSYS NOTCONN NOTDIR NOTEMPTY NOTFOUND NOTSOCK NOTSUP NOTTY NXIO OPNOTSUPP OVERFLOW PERM PIPE
    PROTO PROTONOSUPPORT RANGE ROFS SHUTDOWN SPIPE SRCH STALE TIMEDOUT TXTBSY WOULDBLOCK XDEV
"""
_ERRNO_TEXTS = """
    access is denied, address already in use, address family not supported by protocol, address not
    available, argument list too long, bad address, bad file descriptor, bad message, broken pipe,
    cannot allocate memory, cannot assign requested address, connection refused, connection reset by
    peer, connection reset, connection timed out, cross-device link not permitted, device or
    resource busy, directory not empty, disk quota exceeded, exec format error, file already exists,
    file exists, file name too long, file too large, function not implemented, host is down, illegal
    seek, inappropriate ioctl for device, input/output error, interrupted system call, invalid
    argument, invalid cross-device link, is a directory, message too long, name or service not
    known, network is down, network is unreachable, no buffer space available, no child processes,
    no data available, no locks available, no route to host, no space left on device, no such device
    or address, no such device, no such file or directory, no such process, not a directory,
    numerical result out of range, operation already in progress, operation canceled, operation not
    permitted, operation not supported, operation now in progress, operation timed out, permission
    denied, protocol error, protocol not supported, read-only file system, resource busy or locked,
    resource busy, resource deadlock avoided, resource temporarily unavailable, software caused
    connection abort, stale file handle, temporary failure in name resolution, text file busy, too
    many levels of symbolic links, too many links, too many open files in system, too many open
    files, transport endpoint is not connected, value too large for defined data type,
    segmentation fault, bus error, illegal instruction, core dumped, killed, bad interpreter,
    cannot execute binary file, unbound variable, bad substitution, syntax error near unexpected
    token
"""
_SHELL_ERROR = (
    r"(?i)^-?(?:/\S*/)?(?:ba|z|da|k|c|fi)?sh: |^env: |^(?:\S+ )*?command not found(?::? \S+)?\.?$"
    r"|^[^ ]+:(?: line)? \d+: \S+: |^\S+: not found$|^command '?\S+'? not found"
    r"|is not recognized as (?:an internal or external command|the name of a cmdlet|a name of)"
)
# Words that stand around such an error without making it another.
_FILLER = """
    accept access bind chmod chown close code connect dial err errno error exec fork getaddrinfo
    http listen mkdir npm open os publickey read readdir remove rename response rmdir scandir spawn
    stat status tcp udp unix unlink winerror write
"""
_HTTP_ALIASES = (
    "413 Payload Too Large",
    "413 Content Too Large",
    "422 Unprocessable Entity",
    "422 Unprocessable Content",
)


def is_system_error(quote: str) -> bool:
    """Whether the quote is plainly the shell's error, an errno or an HTTP status, and no more."""
    for text, names in readings(quote):
        if not names and (re.search(_SHELL_ERROR, text) or _is_only_system_text(text)):
            return True
    return False


def _is_only_system_text(text: str) -> bool:
    if not _may_hold_system_text(text):
        return False
    rest, count = re.subn(_system_pattern(), " \0 ", text)
    if not count:
        return False
    rest = re.sub(rf"""'[^']*'|"[^"]*"|{ANGLED_NAME}""", " ", rest)
    for part in rest.split(": "):
        words = [word.strip("()[],.!").lower() for word in part.split()]
        others = [word for word in words if word.isalpha() and word not in _FILLER.split()]
        # A part to itself may be the name of a program or a file, as in "mv: data: Is a directory".
        if len(others) > (0 if "\0" in part else 1):
            return False
    return True


def _may_hold_system_text(text: str) -> bool:
    """The prefilter that spares most quotes the 10 ms which the pattern takes to compile."""
    lowered = text.lower()
    has_code = re.search(r"[345]\d\d|\bE[A-Z2]", text) is not None
    return has_code or any(error in lowered for error in _errno_texts())


@cache
def _errno_texts() -> list[str]:
    return normalised(_ERRNO_TEXTS).split(", ")


@cache
def _system_pattern() -> re.Pattern[str]:
    from http import HTTPStatus

    statuses = [f"{status.value} {status.phrase}" for status in HTTPStatus if status.value >= 300]
    status_lines = []
    for status in [*statuses, *_HTTP_ALIASES]:
        code, _, phrase = status.partition(" ")
        status_lines.append(rf"{code}\W{{1,3}}{phrase}|{phrase}\W{{1,3}}{code}")
    names = "|".join(_ERRNO_NAMES.split())
    texts = "|".join(_errno_texts())
    bare_status = r"^(?:HTTP\S* )?[45]\d\d$"
    return re.compile(rf"\b(?:E(?:{names})|(?i:{texts}|{'|'.join(status_lines)}))\b|{bare_status}")
