"""Words the verdicts as findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_task
from pawl.checks.doc_symbols.symbols import Exists, Missing, Unknown
from pawl.checks.doc_symbols.verdicts import Verdict, verdicts
from pawl.core.check import Fact, Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.escape import counted, shortened

MISSING = "ERR_DOC_SYMBOL_MISSING"
SHAPE = "ERR_DOC_SYMBOL_SHAPE"
_WAIVE = "If the text is right as it stands, add <!-- pawl: allow doc-symbols (reason) -->."
_ADVICE = {
    MISSING: "Use a name that exists (`pawl lookup NAME` checks one), or restore the symbol.",
    SHAPE: "Make the call fit the signature shown.",
}
_TASK_ADVICE = {
    MISSING: "If this task creates it, add a line `Creates: NAME`, or define it in a code fence.",
    SHAPE: "If this task changes it, add a line `Creates: NAME`, or show the new definition.",
}


def findings(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Finding]:
    for verdict in verdicts(run, snapshot, paths):
        path, claim, answer = verdict
        in_task = is_task(run, path)
        if snapshot is not run.target and (in_task or verdict.broken):
            # Neither repairing a file nor carrying out a task is to blame for what stood there.
            for code in (MISSING, SHAPE):
                yield Finding(code, path, "", "", ("", _wording(code, claim, in_task)), *claim.span)
        elif verdict.is_wrong:
            yield _finding(verdict, in_task)
        elif isinstance(answer, Unknown) and answer.broken:
            reason = f"{answer.reason}, and {path} names what it may define; repair it"
            run.cannot_check(snapshot, reason)


def tally(run: Run[Options], paths: Sequence[str]) -> Fact:
    judged = verdicts(run, run.target, paths)
    unknown = sum(isinstance(verdict.answer, Unknown) for verdict in judged)
    if len(judged) == unknown:
        return Fact("no document makes a claim that can be checked", idle=True)
    return Fact(f"{counted(len(judged) - unknown, 'claim')} checked, {unknown:,} undecidable")


def _wording(code: str, claim: Claim, in_task: bool) -> str:
    return f"{code} {claim.name} {claim.call} {in_task}"


def _finding(verdict: Verdict, in_task: bool) -> Finding:
    path, claim, answer = verdict
    if isinstance(answer, Missing):
        code, key = MISSING, ""
        message = f"`{answer.name}` does not exist; {answer.nearest()}"
    else:
        assert isinstance(answer, Exists) and answer.callee and verdict.misfit
        code, (key, fault) = SHAPE, verdict.misfit
        signature = shortened(answer.callee.signature, 400)
        message = f"`{claim.name}` {fault}; {answer.callee.place} has `{signature}`"
    remedy = f"{_ADVICE[code]} {_TASK_ADVICE[code]}" if in_task else _ADVICE[code]
    advice = f"{remedy} {_WAIVE}"
    identity = (f"{code} {claim.name} {key}", _wording(code, claim, in_task))
    return Finding(code, path, message, advice, identity, *claim.span, needs_whole_change=True)
