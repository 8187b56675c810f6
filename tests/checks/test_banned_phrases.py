import random
from types import SimpleNamespace

import pytest

from pawl.checks.banned_phrases import finished
from pawl.checks.banned_phrases.finished import Progress
from pawl.checks.banned_phrases.phrases import Candidates, Prefilter, phrases_in_force
from pawl.text import markdown
from pawl.text.roles import is_task_file

CHECK = "banned-phrases"

# In each text, a phrase that is refused starts right after a ▶.
TEXTS = [
    "▶Figure out how it’s done here, or ▶figure  out how it is\ndone here.",
    "Name it ▶by analogy. Then ▶walk the path and fix every step.",
    "▶IF NEEDED, é ▶as\u00a0needed, ▶if&nbsp;necessary, ▶tbd",
    "The motif needed a TBDX bucket, TBD_VALUE and an as-needed basis.",
    "Raise it ▶if **needed**, *▶as* _needed_, ▶if <b>necessary</b>, **▶T**BD",
    "> Split it ▶if\n> needed.",
    "Split it ▶if  \nneeded, ▶as<br>needed",
    "# ▶TBD\n\n[▶if needed](a/TBD 'as needed') [▶if](x) needed",
    "[a][TBD]\n\nText.\n\n[TBD]: https://example.com/tbd",
    "<https://example.com/TBD> https://example.com/a/tbd/b www.example.com/TBD",
    "`TBD` if `x` needed <code>TBD</code> ▶TBD",
    "```\nTBD\n\nTBD\n```\n\n    TBD\n\n~~~\n\nif needed\n",
    "- item\n\n  ```\n  a\n\n  TBD\n  ```\n\n    ▶TBD",
    "<!--\n\nTBD\n\nas needed\n-->\n\na <!-- TBD --> b {/* TBD */}",
    '<details title="TBD">\n<summary>Retry ▶if needed</summary>\n<pre>TBD</pre>\n</details>',
    "<table><tr><td>if</td><td>needed</td></tr></table>",
    "| if | needed |\n|---|---|\n| ▶TBD | as |\n| needed | b |",
    "- if\n- needed\n\n# as\nneeded",
    """Say "TBD", “if needed”, 'as needed', ‘TBD’, «TBD» and "retry it if\nneeded, once".""",
    "Drop 'figure out how it's done here' from the template.",
    """It's ▶TBD, isn't it? The users' 5" disk is ▶TBD, as is the 3" one.""",
    'A stray " mark, then ▶TBD. Between "one" ▶if needed "two".',
    "No TBD remains. No TODO/TBD, no `TODO` or TBD, without any TBD, no placeholders (TBD, TODO).",
    "No owner yet: ▶TBD. Invoice no. ▶TBD. No, ▶TBD. Do not retry ▶if needed. Piano ▶TBD",
    "No ▶if needed",
    'Drop " if needed " from it.',
    "Nothing is TBD. No fields are left TBD.",
    "See docs/TBD.md, kim@tbd.com and tbd.example.com/TBD. Owner: <▶TBD>. Date: ▶TBD.Next",
    "---\na: " + "[" * 1001 + " ▶TBD\n---\n",
    "## Dev Agent Record\n\nTBD\n\n### Notes\n\nTBD\n\n## Next\n\n▶TBD\n\n## 7. QA results:\nTBD",
    "---\nTBD: x # TBD\na: \"▶TBD\"\nb: 'it''s ▶TBD'\nc: é \"TBD\"\nd: [▶TBD]\n---\n▶TBD",
    '---\nsteps: >\n  Split it ▶if\n  needed\nx: if\ny: needed\nz: "say \\"TBD\\""\n---\n',
    '---\noverview: Phase 1: retry ▶as needed\nowner: "▶TBD"\n@bad: `\n---\n',
    "---\n\n▶TBD\n\n---\n",
    "Text.[^1]\n\n[^1]: Retry ▶if needed.",
    '---\nowner: ▶TBD\nnote: "\\U99999999"\n---\n',
    '!!! note "▶TBD"\n    Oil ▶if needed.\n\n    === "A"\n\n        ▶TBD\n\n            TBD',
    "Check if necessary permissions are granted. Verify if needed tools work.",
    "Fail if needed input files are missing. Pad it as needed by the exporter.",
    "Stop if necessary checks fail.",
    "Mark the field as needed. The pool grows ▶as needed. Create it ▶if needed. Assignee: ▶TBD",
    "▶If needed add an index that is unique. Check ▶if needed. Retry ▶if needed and it is late.",
    "It can fail. Retry ▶if needed; add keys ▶as needed for the export.",
]


def marked_places(text):
    places = []
    for number, line in enumerate(text.split("\n"), 1):
        while "▶" in line:
            places.append((number, line.index("▶") + 1))
            line = line.replace("▶", "", 1)
    return places


def found_places(repo, path, data, settings=""):
    repo.write({path: data, "pawl.toml": f"[{CHECK}]\n{settings}"})
    report = repo.pawl(CHECK, "--format", "json").json
    assert report["errors"] == []
    return [(finding["line"], finding["column"]) for finding in report["findings"]]


@pytest.mark.parametrize("text", TEXTS)
def test_what_counts_as_prose(repo, text):
    clean = text.replace("▶", "")
    for data in (clean.encode(), clean.replace("\n", "\r\n").encode("utf-16")):
        assert found_places(repo, "tasks/a.md", data) == marked_places(text)


def test_an_oversized_file_blocks_only_if_it_may_hold_a_phrase(repo):
    filler = "Add every figure.\n" * 1_000_000
    repo.stage({"tasks/a.md": filler})
    assert repo.refused(CHECK) == []
    repo.stage({"tasks/a.md": filler + "Walk the path and fix every\nstep."})
    result = repo.pawl(CHECK, "--staged")
    assert result.code == 2
    assert "larger than the limit" in result.text


def test_the_prefilter_changes_no_result(repo, monkeypatch):
    rng = random.Random(3)
    repo.write({f"tasks/{number}.md": random_document(rng) for number in range(60)})
    quick = repo.pawl(CHECK, "--format", "json").json["findings"]
    assert quick
    phrases = phrases_in_force(SimpleNamespace(phrases=None, extend_phrases=[], ignore_phrases=[]))

    def everything(self, source):
        return Candidates(phrases, 0, len(source))

    monkeypatch.setattr(Prefilter, "candidates", everything)
    assert repo.pawl(CHECK, "--format", "json").json["findings"] == quick


def test_a_picture_beside_the_task_files_is_not_read(repo):
    assert found_places(repo, "tasks/a.png", b"\0 TBD", "paths = ['tasks']") == []


def test_a_very_long_sentence_is_still_its_own_finding(repo):
    repo.commit({"tasks/a.md": "word " * 100 + "if needed"})
    repo.stage({"tasks/a.md": "word\n" * 100 + "if needed"})
    assert repo.refused(CHECK) == []


def test_indented_plain_text_is_not_code(repo):
    text = "Details:\n\n    Retry ▶if\n    needed.\n\n```\nTBD\n```\n"
    assert found_places(repo, "tasks/a.txt", text.replace("▶", "")) == marked_places(text)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ("phrases = ['somehow']", "TBD ▶Somehow"),
        ("phrases = []", "TBD"),
        ("extend-phrases = ['etc.', 'C++', 'TBD']", "a, ▶etc. etcx ▶c++ ▶TBD"),
        (
            "extend-phrases = ['größe offen', 'при необходимости']",
            "▶GRÖSSE OFFEN ▶При необходимости",
        ),
        ("extend-phrases = ['à définir']", "▶a\u0300 de\u0301finir"),
        (
            "extend-phrases = ['必要に応じて', '???']",
            "索引を▶必要に応じて追加、期限は▶TBDです ▶???",
        ),
        ("extend-phrases = ['TODO']", "No TODO remains. ▶TODO"),
        ("extend-phrases = [{pattern = 'some(how|day)'}]", "`someday` ▶SOMEDAY"),
        (
            "ignore-phrases = ['tbd', \"Figure out how it's done here\"]",
            "TBD figure out how it is done here",
        ),
        ("ignore-phrases = ['heats as needed']", "It heats as needed. Test ▶as needed."),
        ("skip-sections = ['Notes']", "# QA Results\n▶TBD\n# Notes\nTBD"),
    ],
)
def test_settings(repo, settings, text):
    assert found_places(repo, "tasks/a.md", text.replace("▶", ""), settings) == marked_places(text)


def test_a_phrase_carries_its_own_advice(repo):
    settings = f"[{CHECK}]\nextend-phrases = [{{text = 'somehow', help = 'Say how.'}}]"
    repo.stage({"tasks/a.md": "somehow, by analogy", "pawl.toml": settings})
    first, second = repo.pawl(CHECK, "--format", "json").json["findings"]
    assert first["help"] == "Say how."
    assert "symbol to reuse" in second["help"]


def test_default_paths():
    inside = (
        "tasks/a/b.md Tasks/A.MD tasks/a.txt x/TASKS.md task.md x/a.task.md docs/plans/a.md"
        " docs/superpowers/plans/a.md docs/stories/1.md specs/1/plan.md backlog/tasks/a.md"
        " .taskmaster/tasks/a.txt x/.cursor/plans/a.md _bmad-output/implementation-artifacts/a.md"
    )
    outside = "README.md specs/1/spec.md specs/1/2/plan.md x/tasks/a.md tasks/a.py subtasks.md"
    assert all(map(is_task_file, inside.split()))
    assert not any(map(is_task_file, outside.split()))


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("- [ ] Index it if needed", "* [-] **Index** it if needed ✅", []),
        ("Owner: TBD\nStatus: draft", "Owner: TBD\nStatus: done", []),
        ("One. Retry if needed. Two.", "Three. Retry if needed. Four.", []),
        ("- [ ] Index it if needed", "- [x] Index it if needed ✅ 2026-01-01", []),
        ("|a|b|\n|-|-|\n|Todo|Index if needed|", "|a|b|\n|-|-|\n|Done|Index if needed|", []),
        ("Add an index\nif needed.", "Add an index on id.\n\nAdd a cache\nif needed.", [4]),
        ("Use e.g. Redis if needed.", "Drop e.g. Redis if needed.", [1]),
        ("添加索引如果 TBD", "添加索引\n如果 TBD", []),
        ("Drop `a` if needed.", "Drop `b` if needed.", [1]),
        ("|a|b|c|\n|-|-|-|\n|Burst|TBD|open|", "|a|b|c|\n|-|-|-|\n|Burst|TBD|late|", []),
        ("|a|b|\n|-|-|\n|Burst|TBD|", "|a|b|\n|-|-|\n|Burst|5|\n|Page|TBD|", [4]),
    ],
)
def test_a_finding_is_its_sentence(repo, before, after, lines):
    repo.commit({"tasks/a.md": before})
    repo.stage({"tasks/a.md": after})
    assert repo.refused(CHECK) == [f"tasks/a.md:{line}" for line in lines]


def random_document(rng):
    parts = [*(text.replace("▶", "") for text in TEXTS), "```", "<!--", "-->", "- a", "  b", "é"]
    return "".join(part + rng.choice(["\n", "\n\n"]) for part in rng.choices(parts, k=8))


def test_parsing_part_of_a_document_agrees_with_parsing_all_of_it():
    rng = random.Random(1)
    for _ in range(150):
        source = random_document(rng).encode()
        for block in markdown.blocks(source):
            if block.kind in ("paragraph", "heading", "cell"):
                part = markdown.blocks_between(source, block.start, block.end - 1)
                assert block.pieces in [other.pieces for other in part]


def test_mangled_files_are_read_without_a_fault(repo):
    rng = random.Random(2)
    for number in range(200):
        data = bytearray(random_document(rng).encode())
        for _ in range(rng.randrange(20)):
            data[rng.randrange(len(data))] = rng.choice(b"\xff\r\n\t<>&\"'`|\\-:")
        repo.write({f"tasks/{number}.{rng.choice(['md', 'txt'])}": bytes(data)})
    result = repo.pawl(CHECK)
    assert (result.code, result.err) == (1, "")


# Long plans

LONG_PLAN = "# Kiln\n\n## Story\n\n" + "The kiln fires pots. " * 50 + "\n\n## Work\n\n"


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] Paint it ▶if needed\n  - The lid swells as needed\n- [ ] ▶TBD",
        "Add a lid ▶if needed. Run it, then fix the fan ▶as needed. The pool grows as needed.",
        "### Step 2: Update the dial (▶if needed)\n\n▶If necessary, remove the shelf.",
        "| `a.py` | Modify ▶if needed |\n|-|-|\n| `b.py` | TBD |",
        "Edit `a.py` (create it if needed). Edit `b.py` (fix its test ▶if needed).",
        "Commit if needed. We can rest, or add a fan if needed. Extend it later if needed.",
        "- [ ] Commit it if needed\n- [ ] Open the log (create it if needed)\n- Tag it E-TBD",
        "Limit: ▶TBD\n\nThe size is ▶TBD.\n\n- **Results:** TBD",
        "TBD\n\nScanned for TODO, TBD and gaps.",
        "Shape it ▶by analogy.",
        "## Risks\n### Heat\nAdd a fan if needed.\n- [ ] Oil if needed\n## Next\nAdd ▶if needed",
        "### Out of scope\nSize: TBD\n## Next\nSize: ▶TBD",
    ],
)
def test_in_a_long_plan_only_instructions_count(repo, text):
    text = LONG_PLAN + text
    assert found_places(repo, "tasks/a.md", text.replace("▶", "")) == marked_places(text)


@pytest.mark.parametrize("key", ["phrases", "extend-phrases"])
def test_a_phrase_that_the_settings_list_counts_anywhere_in_a_long_plan(repo, key):
    text = LONG_PLAN + "It grows ▶as needed.\n\nAssignee: ▶TODO\n\n## Risks\n\n▶Somehow"
    settings = f"{key} = ['as needed', 'TODO', 'somehow']"
    assert found_places(repo, "tasks/a.md", text.replace("▶", ""), settings) == marked_places(text)


def test_shortening_a_plan_introduces_nothing(repo):
    repo.commit({"tasks/a.md": LONG_PLAN + "It grows as needed."})
    repo.stage({"tasks/a.md": "It grows as needed."})
    assert repo.refused(CHECK) == []


# Finished work

FINISHED = [
    "- [x] Pad if needed\n- [X] Trim\n  as needed\n\n  TBD\n  - TBD\n- [ ] Oil ▶if needed\n\n▶TBD",
    "1. [x] Parent, TBD\n   - [ ] Child, ▶TBD\n     - ▶TBD\n   - Note, TBD\n2. [-] Begun, ▶TBD",
    "> * **[x]** TBD\n\n- ✅ TBD\n- TBD (done)\n- ~~TBD~~\n- [ ] ▶TBD ✅\n- Get ▶TBD done",
    "---\nstatus: Done\nowner: TBD\n---\n# A\n- [ ] TBD\n# B\nTBD",
    "---\ntitle: Phase 1: ovens\nStatus: 'won’t do'\n---\nTBD",
    "---\ndone: true\n---\nTBD",
    "---\ncompleted: false\n---\n▶TBD",
    '+++\ntitle = "TBD"\nstatus = "done"\n+++\n\nTBD',
    "**State:** Done\n\nTBD",
    "State: open\n\n▶TBD",
    "Status: done\nState: idle\n\nTBD",
    "**Status:** :white_check_mark: Done\n\nTBD",
    "---\nstatus: In Progress\n---\n- [x] TBD\n\n▶TBD",
    "---\ntodos:\n- do: TBD\n  status: completed\n- do: ▶TBD\n  status: pending\n---\n▶TBD",
    "---\nname: a: b\ntodos:\n  - content: TBD\n    status: done\n  - content: ▶TBD\n---\n▶TBD",
    "# Story\n\n## Status\n\n**Done** (reviewed)\n\nA remark.\n\n## Notes\n\nTBD",
    "# Story\n\n## Status\n\nDraft\n\nDone soon.\n\n## Notes\n\n▶TBD",
    "# Story\n\nStatus: done\n\n## Notes\n\nTBD",
    "# Plan\n\n> **Date**: today | **Status:** ✅ `Implemented`\n\n## Steps\n\nTBD",
    "# Plan\n\n## Metadata\n\n| Field | Value |\n|-|-|\n| Status | Complete |\n\n## Steps\nTBD",
    "# Task ID: 1\n# Title: TBD\n# Status: done\n# Details:\nTBD",
    "# Status: pending\n# Subtasks:\n## 1. A [done]\n### Details:\nTBD\n## 2. B [pending]\n▶TBD",
    "# All\n▶TBD\n## A\n- **Status:** done\n- TBD\n### More\nTBD\n## B\n- Status: open\n- ▶TBD",
    "A\nStatus: done\n\nB, ▶TBD\nStatus: open",
    "- A, TBD\n  - Status: done\n- B, TBD\n  Status: closed\n- C, ▶TBD\n  - Status: open",
    "## Done\nTBD\n## A ✅\nTBD\n## B - COMPLETE\nTBD\n## Definition of Done\n▶TBD",
    "## Complete the form\n▶TBD",
    "| Step | Done |\n|-|-|\n| TBD | ✅ |\n| ▶TBD | no |\n| TBD | Done |",
    "## A\n- [x] a\n- [x] b\n- [x] c\n\nTBD\n## B\n- [ ] d\n\n▶TBD",
    "## A\n- [x] a\n- [x] b\n## B\n- [x] c\n## Notes\nTBD",
    "## A\n- [x] a\n- [x] b\n\n▶TBD",
    "# A\n## Constitution Check\n- [x] a\n- [x] b\n- [x] TBD\n## Steps\n1. Storage: ▶TBD",
    "## Prerequisites\n### Tools\n- [x] a\n- [x] b\n- [x] c\n## Steps\nOil ▶if needed",
    "```\nStatus: done\n```\n\n<!-- Status: done -->\n\nSet the status: done.\n\n▶TBD",
    *(
        f"Status: {status}\n\n▶TBD"
        for status in ("Not done", "Done | Open", "done when it ships", "Completed 3/9", "✅ Ready")
    ),
]


@pytest.mark.parametrize("text", FINISHED)
def test_finished_work_is_skipped(repo, text):
    assert found_places(repo, "tasks/a.md", text.replace("▶", "")) == marked_places(text)


def test_the_search_for_clues_changes_no_result(monkeypatch):
    lines = [line for text in FINISHED for line in text.replace("▶", "").split("\n")]
    lines += [f"- Oil ({word})" for word in finished._DONE_WORDS] + [
        f"- {tick} Oil" for tick in "✅✔✓☑"
    ]

    def finished_lines():
        return [line for line in lines if Progress(line.encode() + b"\n", [], []).is_finished(0)]

    quick = finished_lines()
    monkeypatch.setattr(Progress, "_has_clue", lambda self: True)
    assert finished_lines() == quick != []


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("- [x] Pad if needed", "- [ ] Pad if needed", [1]),
        ("Status: done\n\nPad if needed", "Status: to do\n\nPad if needed", [3]),
        ("- [x] a\n" * 3 + "\nPad if needed", "- [x] a\n" * 3 + "- [ ] b\n\nPad if needed", []),
    ],
)
def test_reopened_work_is_new(repo, before, after, lines):
    repo.commit({"tasks/a.md": before})
    repo.stage({"tasks/a.md": after})
    assert repo.refused(CHECK) == [f"tasks/a.md:{line}" for line in lines]


@pytest.mark.parametrize(
    ("written", "is_refused"),
    [("a.py b.py", False), ("a.py b.py c.py z.py", False), ("a.py z.py", True), ("", True)],
)
def test_a_plan_that_lands_with_its_code_is_finished(repo, written, is_refused):
    repo.commit({"README.md": "Kiln"})
    plan = "- [ ] Write `src/a.py`, b.py, c.py and d.py.\n- [ ] Add a lid if needed."
    repo.stage({"tasks/a.md": plan, **{f"src/{name}": "" for name in written.split()}})
    assert bool(repo.refused(CHECK)) == is_refused


def test_archived_and_foreign_files_are_read_only_by_name(repo):
    paths = ["changes/Archive/a/tasks.md", "tasks/done/a.md", "vendor/tasks.md", "testdata/task.md"]
    paths += ["tasks/3-done/a.md", "tasks/_Cancelled/a.md", "tasks/archive-2024/a.md"]
    repo.stage(dict.fromkeys(paths, "TBD"))
    assert repo.refused(CHECK) == []
    assert len(repo.refused(CHECK, *paths)) == len(paths)
    repo.commit({})
    repo.stage({"tasks/done/a.md": None, "tasks/a.md": "TBD"})
    assert repo.refused(CHECK) == ["tasks/a.md:1"]


def test_a_file_with_too_many_findings_is_not_passed(repo, monkeypatch):
    monkeypatch.setattr("pawl.checks.banned_phrases.MAX_MATCHES", 3)
    repo.stage({"tasks/a.md": "Owner: TBD\n\n" * 4})
    result = repo.pawl("banned-phrases", "--staged")
    assert result.code == 2
    assert "tasks/a.md: it has over 3 findings" in result.err
