import os

import pytest

from support import Repo


@pytest.fixture(autouse=True, scope="session")
def plain_environment(tmp_path_factory):
    """Keeps the developer's git settings, home folder and CI variables out of every test."""
    # Otherwise each commit starts a second git process, and waits for the disk.
    git_settings = tmp_path_factory.mktemp("git") / "config"
    git_settings.write_text("[maintenance]\nauto = false\n[core]\nfsync = none\n")
    leaking = ("GIT_", "GITHEAD_", "GITHUB_", "PRE_COMMIT", "PREK", "PAWL_", "CI_", "NO_COLOR")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(leaking)]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(git_settings))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
