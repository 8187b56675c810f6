import pytest

from pawl.checks import CHECKS
from pawl.core.engine import run_checks
from pawl.core.scope import Scope
from pawl.core.settings import load_settings
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import Commit
from support import Repo


@pytest.fixture(scope="session")
def judge(tmp_path_factory):
    """Judges a change laid over an empty repository, which spares each case its own."""
    empty = Commit(Repository(str(Repo(tmp_path_factory.mktemp("ratchet") / "repo").root)), None)
    empty.paths()

    def snapshot(files):
        encoded = {
            path: one.encode() if isinstance(one, str) else one for path, one in files.items()
        }
        return Overlay(empty, encoded)

    def outcome(base, change):
        target = snapshot(base | change)
        scope = Scope(target, [snapshot(base)], changed=frozenset(change))
        return run_checks(["coverage-ratchet"], scope, load_settings(target, CHECKS))

    return outcome
