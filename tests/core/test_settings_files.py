"""Settings are found, or their absence is explained. They are never ignored."""

import pytest

CHECK = "banned-phrases"
SETTINGS = '[banned-phrases]\nextend-phrases = ["somehow"]\n'
TASK = {"tasks/a.md": "Make it work somehow.\n"}
SCOPES = [["--staged"], ["--all"], ["--base", "HEAD"]]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_chain_of_links_through_a_linked_folder_is_followed(repo, scope, is_committed):
    repo.commit({"shared/lint/real.toml": SETTINGS})
    (repo.root / "conf").symlink_to("shared")
    (repo.root / "shared/pawl.toml").symlink_to("../shared/lint/real.toml")
    (repo.root / "pawl.toml").symlink_to("conf/pawl.toml")
    if is_committed:
        repo.commit({})
    repo.stage(TASK)
    assert repo.refused(CHECK, *scope) == ["tasks/a.md:1"]


def test_an_absolute_link_into_the_repository_is_followed(repo):
    (repo.root / "pawl.toml").symlink_to(repo.root / "real.toml")
    repo.stage({"real.toml": SETTINGS, **TASK})
    assert repo.refused(CHECK) == ["tasks/a.md:1"]


def test_a_link_is_read_from_the_tree_that_is_judged(repo):
    (repo.root / "pawl.toml").symlink_to("a.toml")
    repo.commit({"a.toml": SETTINGS, "b.toml": ""})
    repo.stage(TASK)
    (repo.root / "pawl.toml").unlink()
    (repo.root / "pawl.toml").symlink_to("b.toml")
    assert repo.refused(CHECK) == ["tasks/a.md:1"]
    assert repo.refused(CHECK, "--all") == []
    repo.stage({})
    assert repo.refused(CHECK) == []


@pytest.mark.parametrize("target", ["../outside.toml", "/outside.toml", "gone.toml", "pawl.toml"])
def test_a_link_to_no_tracked_file_is_an_error(repo, target):
    (repo.root / "pawl.toml").symlink_to(target)
    repo.stage(TASK)
    result = repo.pawl(CHECK, "--staged")
    assert (result.code, "symbolic link" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("Pawl.toml", SETTINGS, "rename it to pawl.toml"),
        (".PAWL.toml", SETTINGS, "rename it to .pawl.toml"),
        ("pyproject.toml", "[tool.Pawl]\nexclude = []\n", "write [tool.pawl]"),
        ("pyproject.toml", "[Tool.pawl.layout]\n", "write [tool.pawl]"),
        ("pyproject.toml", "[tools.pawl]\n", "write [tool.pawl]"),
        ("pyproject.toml", "[pawl]\n", "write [tool.pawl]"),
    ],
)
def test_another_spelling_is_an_error(repo, name, text, remedy):
    repo.stage({name: text})
    result = repo.pawl(CHECK, "--staged")
    assert (result.code, remedy in result.err) == (2, True)
