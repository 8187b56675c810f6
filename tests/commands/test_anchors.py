import json

import pytest

from pawl.commands.drafting import recurring_drops
from pawl.git.repository import Repository
from pawl.text import markdown

SOURCE = 'TITLE = "Kiln room"\nraise OSError(f"kiln {name} is too hot")\n'
ROW = {
    "symptom": "Firing stops.",
    "error_anchor": "kiln {} is too hot",
    "likely_causes": ["hypothesis: the vent is shut"],
    "verify_command": "touch ran",
    "remedy": None,
}


@pytest.fixture
def kiln(repo):
    repo.commit({"src/app.py": SOURCE})
    return repo


def review(repo, rows, *options):
    return repo.pawl("anchors", "review", "-", *options, stdin=json.dumps(rows, indent=1))


def test_index_lists_error_sites_sorted_and_relative_to_the_repository(kiln):
    kiln.write({"lib/a.go": 'package a\nvar E = errors.New("glaze \\x9b\\u202eran")'})
    hot = {"anchor": "kiln {} is too hot", "file": "src/app.py", "line": 2}
    whole = kiln.pawl("anchors", "index", cwd="src")
    assert [entry["file"] for entry in whole.json] == ["lib/a.go", "src/app.py"]
    assert whole.out.isascii()
    assert kiln.pawl("anchors", "index", ".", cwd="src").json == [hot]
    everything = kiln.pawl("anchors", "index", "--all", "src").json
    assert everything == [{**hot, "anchor": "Kiln room", "line": 1}, hot]
    assert kiln.pawl("anchors", "index", "nowhere").code == 2


def test_prompt_before_the_first_commit_reads_unstaged_files(repo):
    repo.write({"src/a.py": 'raise ValueError("oven is too hot")\n'})
    prompt = repo.pawl("anchors", "prompt").out
    assert '"anchor": "oven is too hot"' in prompt
    assert '+raise ValueError("oven is too hot")' in prompt
    assert "oven is too hot" not in repo.pawl("anchors", "prompt", "--staged").out


def test_prompt_holds_the_contract_the_index_and_the_diff_of_sources(kiln):
    kiln.write(
        {"src/new.py": 'raise OSError("glaze ``` ran")\n', ".env": "KEY=hush", "key": "hush"}
    )
    prompt = kiln.pawl("anchors", "prompt").out
    fences = [b.text for b in markdown.blocks(prompt.encode()) if b.kind == "code"]
    assert [entry["anchor"] for entry in json.loads(fences[0])] == [
        "glaze ``` ran",
        ROW["error_anchor"],
    ]
    assert '+raise OSError("glaze ``` ran")' in fences[1]
    assert all(f'"{key}"' in prompt for key in ROW)
    assert "hush" not in prompt
    assert "There is no diff" in kiln.pawl("anchors", "prompt", "--staged").out


@pytest.mark.parametrize("hole", ["{}", "{name}", "%s", "<name>", "${name}"])
def test_review_accepts_an_anchor_with_its_holes_in_any_style(kiln, hole):
    row = {**ROW, "error_anchor": f"kiln {hole} is too hot"}
    assert review(kiln, [row]).json == {"accepted": 1, "dropped": 0, "rows": [row], "drop_log": []}
    assert not (kiln.root / "ran").exists()


def test_angle_brackets_in_a_message_are_not_a_hole(kiln):
    kiln.write({"src/app.py": 'raise OSError(f"no <html> tag in {page.name}")'})
    anchors = ["no <html> tag in {}", "no <html> tag in ${a.b()}", "no <div> tag in {}"]
    result = review(kiln, [{**ROW, "error_anchor": anchor} for anchor in anchors]).json
    assert [row["error_anchor"] for row in result["rows"]] == anchors[:2]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"error_anchor": "kiln 3 is too hot"}, "anchor-not-found"),
        ({"error_anchor": "is too hot"}, "anchor-not-found"),
        ({"error_anchor": None}, "anchor-not-found"),
        ({"remedy": ""}, "remedy-must-be-null"),
        ({"severity": "high"}, "unexpected-fields"),
        ({"symptom": " "}, "invalid-fields"),
        ({"likely_causes": "hypothesis: a"}, "invalid-fields"),
        ({"likely_causes": ["hypothesis: a"] * 4}, "too-many-causes"),
        ({"likely_causes": ["the vent is shut"]}, "cause-must-be-hypothesis"),
    ],
)
def test_a_dropped_row_is_ordinary(kiln, change, reason):
    result = review(kiln, [ROW, ROW | change])
    [drop] = result.json["drop_log"]
    assert (result.code, result.json["rows"]) == (0, [ROW])
    assert (drop["reason"], drop["row"]) == (reason, ROW | change)


def test_missing_fields_are_named_with_their_place(kiln):
    result = review(kiln, [{"symptom": "a", "error_anchor": "b", "likely_causes": []}, ROW])
    assert (result.code, result.json["accepted"]) == (2, 1)
    assert result.json["drop_log"][0]["keys"] == ["verify_command", "remedy"]
    assert ":2:2: row 1 lacks verify_command, remedy" in result.err


@pytest.mark.parametrize(
    ("draft", "place"),
    [
        ("", "d.json:1:1"),
        ('[\n{"a" 1}]', "d.json:2:6"),
        ('\n {"rows": []}', "d.json:2:2"),
        ("[\n\n3]", "d.json:3:1"),
        ("[NaN]", "d.json:1:2"),
        ("[" * 100_000, "d.json"),
    ],
    ids=range(6),
)
def test_a_malformed_draft_gives_the_place_of_the_fault(kiln, draft, place):
    kiln.write({"d.json": draft})
    result = kiln.pawl("anchors", "review", "d.json")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(f"pawl: {place}: ")


def test_review_against_an_index_file_needs_no_repository(kiln, tmp_path):
    (tmp_path / "i.json").write_text('[{"anchor": "glaze ran"}]')
    rows = json.dumps([ROW, {**ROW, "error_anchor": "glaze ran"}])
    result = kiln.pawl("anchors", "review", "-", "--index", "i.json", cwd="..", stdin=rows)
    assert [row["error_anchor"] for row in result.json["rows"]] == ["glaze ran"]


def test_the_table_keeps_a_draft_as_text_and_passes_the_hook(kiln):
    hostile = "a | b \\| <script> ![x](y) `c` *d* &amp; {e} https://example.com # <!-- f"
    row = {**ROW, "symptom": f"{hostile}\n\x1b[2J", "verify_command": "a `b` | c\nd"}
    shown = review(kiln, [row, {**ROW, "remedy": "x"}], "--format", "markdown").out
    cells = [b for b in markdown.blocks(shown.encode()) if b.kind == "cell" and b.row == 1]
    assert [cell.text for cell in cells] == [
        f"{hostile} \\x1b[2J",
        ROW["error_anchor"],
        ROW["likely_causes"][0],
        "a `b` | c\\nd",
        "",
    ]
    assert {piece.kind for piece in cells[0].pieces} == {"text"}
    assert shown.count("- [ ] ") == 8
    assert "remedy-must-be-null" in shown
    kiln.stage({"troubleshooting.md": shown})
    assert kiln.refused("error-anchors") == []


def test_recurring_drops_say_which_later_shipped(kiln):
    assert recurring_drops(Repository(kiln.root)) == []
    for anchor in ("glaze ran", "shelf {} fell", "shelf %s fell"):
        review(kiln, [{**ROW, "error_anchor": anchor}])
    kiln.write({"troubleshooting.md": "## `shelf <n> fell`\n"})
    assert recurring_drops(Repository(kiln.root)) == [
        {"anchor": "shelf {} fell", "reason": "anchor-not-found", "count": 2, "shipped": True},
        {"anchor": "glaze ran", "reason": "anchor-not-found", "count": 1, "shipped": False},
    ]
