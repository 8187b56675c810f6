"""Only what a change introduces refuses it."""

import random
import textwrap

import pytest

CHECK = "banned-phrases"
STEP = "- Add an index if needed.\n"


def test_a_second_copy_is_reported_where_it_was_added(repo):
    repo.commit({"tasks/a.md": f"# A\n\n{STEP}\n# B\n"})
    repo.stage({"tasks/a.md": f"# New\n\n{STEP}\n# A\n\n{STEP}\n# B\n"})
    assert repo.refused(CHECK) == ["tasks/a.md:3"]


def test_a_copy_in_another_file_is_reported_there(repo):
    repo.commit({"tasks/b.md": STEP})
    repo.stage({"tasks/a.md": STEP, "tasks/b.md": f"# Title\n\n{STEP}"})
    report = repo.pawl(CHECK, "--staged", "--format", "json")
    assert (report.places, report.json["inherited"]) == (["tasks/a.md:1"], 1)


def test_fixing_one_finding_does_not_pay_for_another(repo):
    repo.commit({"tasks/a.md": STEP})
    repo.stage({"tasks/a.md": "- Add an index on id.\n- Warm the cache if needed.\n"})
    assert repo.refused(CHECK) == ["tasks/a.md:2"]


def test_a_file_that_moves_into_scope_brings_its_findings_as_new(repo):
    repo.commit({"notes/a.md": STEP})
    repo.stage({"notes/a.md": None, "tasks/a.md": STEP})
    assert repo.refused(CHECK) == ["tasks/a.md:1"]


def test_both_sides_are_judged_by_the_new_settings(repo):
    repo.commit({"tasks/a.md": "Do it somehow.\n"})
    settings = f"[{CHECK}]\nextend-phrases = ['somehow']\n"
    repo.stage({"tasks/a.md": "Do it somehow.\n\nAnd test.\n", "pawl.toml": settings})
    assert repo.refused(CHECK) == []


@pytest.mark.parametrize("seed", range(8))
def test_moving_renaming_and_rewrapping_introduce_nothing(repo, seed):
    rng = random.Random(seed)
    words = ["load", "the", "rows", "café", "`code`", "then", "**check**", "totals"]
    phrases = ["if needed,", "as needed,", "by analogy,", "TBD,"]
    steps = [
        " ".join([*rng.choices(words, k=6), rng.choice(phrases), *rng.choices(words, k=3)]) + "."
        for _ in range(12)
    ]
    steps += steps[:3]

    def laid_out(name):
        files = {}
        for step in rng.sample(steps, len(steps)):
            marker = rng.choice(["", "- ", "- [ ] ", "1. ", "> "])
            lines = textwrap.fill(step, rng.randrange(15, 70), initial_indent=marker)
            path = f"tasks/{name}{rng.randrange(3)}.md"
            files[path] = files.get(path, "") + lines + "\n\n"
        return {
            path: text.replace("\n", rng.choice(["\n", "\r\n"])) for path, text in files.items()
        }

    before = laid_out("old")
    repo.commit(before)
    repo.stage(dict.fromkeys(before) | laid_out(rng.choice(["old", "new"])))
    assert repo.refused(CHECK) == []
    assert len(repo.refused(CHECK, "--all")) == len(steps)
    repo.stage({"tasks/extra.md": rng.choice(steps)})
    assert len(repo.refused(CHECK)) == 1
