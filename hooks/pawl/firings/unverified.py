"""The finding that stands for a check that gave no verdict."""

from pawl.checks.finding import Finding

UNVERIFIED_CODE = "ERR_UNVERIFIED"
_ADVICE = "If your change caused this, correct it; otherwise ask the person."


def unverified(check_id: str, path: str, cause: str) -> Finding:
    return Finding(UNVERIFIED_CODE, path, cause, _ADVICE, (cause,), check=check_id)
