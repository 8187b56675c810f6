import pytest

from support import Repo

BAD = "Add a lid if needed.\n"


@pytest.fixture
def history(repo):
    repo.commit(
        {"tasks/old.md": "Owner: TBD\n", ".coveragerc": "[report]\nfail_under = 80\n"}, "Start"
    )
    repo.commit({"tasks/a.md": BAD * 7}, "Plan the \x1b[31mlid")
    repo.git("switch", "-qc", "side")
    repo.commit({".coveragerc": "[report]\nfail_under = 70\n", "shop.py": ""}, "Lower it")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge side", "side")
    repo.commit({"notes.txt": "Do it somehow.\n"}, "Take notes")
    return repo


def subjects(repo, *args):
    result = repo.pawl("replay", "--format", "json", *args)
    assert result.code == 0, result.text
    return [commit["subject"].split()[0] for commit in result.json["refused"]]


def test_each_first_parent_commit_is_judged_against_its_parent(history):
    assert subjects(history) == ["Merge", "Plan", "Start"]
    assert subjects(history, "-n", "2") == ["Merge"]
    assert subjects(history, "banned-phrases", "-n", "3") == ["Plan"]


def test_json(history):
    report = history.pawl("replay", "-n", "2", "--format", "json").json
    [refused] = report["refused"]
    assert (report["commits"], refused["commit"]) == (2, history.git("rev-parse", "HEAD^"))
    assert [found["code"] for found in refused["findings"]] == ["ERR_FLOOR_LOWERED"]


def test_text_lists_commits_and_then_a_rate_for_each_check(history):
    text = history.pawl("replay").out
    assert "\x1b" not in text
    assert "and 2 more" in text
    assert "would have refused 3 of 4 commits" in text
    assert "banned-phrases 2 50.0% 8 findings" in " ".join(text.split())


def test_it_uses_the_working_trees_settings_and_changes_nothing(history):
    settings = (
        'exclude = [".coveragerc"]\n[banned-phrases]\npaths = ["*.txt"]\nphrases = ["somehow"]\n'
    )
    history.write({"pawl.toml": settings})
    assert subjects(history) == ["Take"]
    assert history.git("status", "--porcelain") == "?? pawl.toml"
    assert not (history.root / ".git/pawl/firings.jsonl").exists()


def test_it_follows_the_hook_runners_filters(history):
    hooks = "repos:\n- {repo: x, rev: y, hooks: [{id: pawl, exclude: 'rc$|old'}]}\n"
    history.write({".pre-commit-config.yaml": hooks})
    assert subjects(history) == ["Plan"]


def test_a_shallow_clones_oldest_commit_is_left_out(history, tmp_path):
    history.git("clone", "-q", "--depth", "2", history.root.as_uri(), tmp_path / "clone")
    result = Repo(tmp_path / "clone", init=False).pawl("replay", "--format", "json")
    assert (result.json["commits"], result.json["refused"]) == (1, [])
    assert "--unshallow" in result.err


def test_a_commit_that_cannot_be_checked_is_listed(history):
    history.commit({"tasks/b.md": "TBD\0"}, "Break it")
    result = history.pawl("replay")
    assert result.code == 0
    assert "1 commit could not be checked" in result.out
    assert history.pawl("replay", "-n", "1").code == 2


def test_many_commits_give_what_each_gives_alone(repo):
    for number in range(30):
        repo.commit({f"tasks/{number % 7}.md": BAD * (number % 3) + str(number)}, str(number))
    alone = []
    for back in range(29):
        env = {"PRE_COMMIT_FROM_REF": f"HEAD~{back + 1}", "PRE_COMMIT_TO_REF": f"HEAD~{back}"}
        if repo.pawl("banned-phrases", env=env).code:
            alone.append(str(29 - back))
    assert subjects(repo, "banned-phrases", "-n", "29") == alone


@pytest.mark.parametrize(
    ("args", "cause"),
    [(["banned"], "banned-phrases"), (["-n", "0"], "1 or more"), (["layout"], "no [[layout]]")],
)
def test_a_bad_request_is_an_error(history, args, cause):
    result = history.pawl("replay", *args)
    assert (result.code, cause in result.err) == (2, True)


def test_with_no_commit_there_is_nothing_to_replay(repo):
    assert repo.pawl("replay").code == 2
