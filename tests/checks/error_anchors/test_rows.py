import random
import shutil

import pytest

from pawl.checks.error_anchors import search
from pawl.git import snapshot, trees

CHECK = "error-anchors"
GUIDE = "docs/troubleshooting.md"
DOOR = "kiln door is open"


def guide(*cells, header="Error"):
    """The first row is on line 3."""
    return f"| {header} | Fix |\n| --- | --- |\n" + "".join(f"| {c} | Wait. |\n" for c in cells)


def raising(*messages):
    return "".join(f"raise OSError({message!r})\n" for message in messages)


def at(*lines):
    return [f"{GUIDE}:{line}" for line in lines]


def test_a_reworded_message_is_refused_at_its_row_with_the_new_wording(repo):
    repo.commit({"app.py": raising(DOOR, "kiln is cold"), GUIDE: guide("kiln is cold", DOOR)})
    repo.stage({"app.py": raising("kiln is cold", "kiln hatch is open")})
    [finding] = repo.pawl(CHECK, "--staged", "--format", "json").json["findings"]
    assert (finding["path"], finding["line"], finding["code"]) == (GUIDE, 4, "ERR_ANCHOR_NOT_FOUND")
    assert '"kiln hatch is open" at app.py:2' in finding["message"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"app.py": None}, at(3)),
        ({"app.py": f"# {raising(DOOR)}"}, at(3)),
        ({"app.py": None, "tests/app.py": raising(DOOR)}, at(3)),
        ({"app.py": None, "lib/kiln.rb": f"raise '{DOOR}'"}, []),
        ({"app.py": 'raise OSError("kiln door "\n  "is open")'}, []),
        ({GUIDE: None, "TROUBLESHOOTING.mdx": guide("never was here", DOOR)}, []),
        ({GUIDE: guide(DOOR, "never was here", "never was here")}, at(5)),
        ({GUIDE: guide(DOOR, "never was there")}, at(4)),
        ({GUIDE: guide(DOOR, "never was here", "")}, at(5)),
    ],
)
def test_only_what_a_change_breaks_refuses(repo, change, expected):
    repo.commit({"app.py": raising(DOOR), GUIDE: guide(DOOR, "never was here")})
    repo.stage(change)
    assert repo.refused(CHECK) == expected


def test_a_line_has_one_finding_and_each_of_its_quotes_is_inherited(repo):
    repo.commit({"app.py": raising(DOOR), GUIDE: guide(f"`lost one` / `lost two` / `{DOOR}`")})
    assert repo.refused(CHECK, "--all") == at(3)
    repo.stage({GUIDE: guide(f"`lost two` / `{DOOR}`")})
    assert repo.refused(CHECK) == []
    repo.stage({"app.py": ""})
    assert DOOR in repo.pawl(CHECK, "--staged", "--format", "compact").out


def test_what_counts_as_source(repo):
    counted = ["a.jsx", "contest/a.py", "Latest.java", "a.sh", "bin/run", "Makefile", "a.c"]
    counted.append("src/main/java/com/example/demo/A.java")
    left_out = [
        *("Tests/a.php", "a/__tests__/b.js", "test_a.py", "a_test.go", "a.spec.ts", "ATest.java"),
        *("vendor/a.go", "dist/a.js", "examples/a.py", "docs/a.py", "a.txt", "a.yaml", "LICENSE"),
    ]
    paths = counted + left_out
    heads = {"bin/run": "#!/usr/bin/env python3\n", "Tests/a.php": "<?php "}
    repo.commit({p: f'{heads.get(p, "")}x = "shelf {n} fell";' for n, p in enumerate(paths)})
    repo.stage({GUIDE: guide(*(f"shelf {n} fell" for n in range(len(paths))))})
    assert repo.refused(CHECK) == at(*range(3 + len(counted), 3 + len(paths)))


@pytest.mark.parametrize(
    ("settings", "path", "passes"),
    [
        ('[error-anchors]\nsources = ["src"]', "lib/a.py", False),
        ('[error-anchors]\nsources = ["src"]', "src/a.py", True),
        ('[error-anchors]\nsources = ["src/**"]', "src/tests/a.py", False),
        ('[error-anchors]\nsources = ["examples/**/*.py"]', "examples/a.py", True),
        ('[error-anchors]\nsources = ["**/*.properties"]', "en.properties", True),
        ('[error-anchors]\nsources = ["**"]', "notes.md", False),
        ('exclude = ["lib"]', "lib/a.py", False),
    ],
)
def test_the_sources_setting(repo, settings, path, passes):
    repo.stage({"pawl.toml": settings, path: raising(DOOR), GUIDE: guide(DOOR)})
    assert repo.refused(CHECK) == ([] if passes else at(3))


def test_the_docs_and_columns_settings_replace_the_defaults(repo):
    settings = '[error-anchors]\ndocs = ["help/*.md"]\ncolumns = ["Fault"]'
    faults = guide(DOOR, header="FAULT")
    repo.stage({"pawl.toml": settings, GUIDE: faults, "help/a.md": f"{faults}\n{guide(DOOR)}"})
    assert repo.refused(CHECK) == ["help/a.md:3"]


def test_a_named_file_is_a_guide_unless_it_is_source(repo):
    repo.commit({"app.py": raising(DOOR), "help.md": guide("never was here"), GUIDE: guide(DOOR)})
    assert repo.refused(CHECK, "--all") == []
    assert repo.refused(CHECK, "help.md", "app.py") == ["help.md:3"]
    repo.stage({"app.py": ""})
    assert repo.refused(CHECK, "--staged", "app.py") == at(3)


@pytest.mark.parametrize("narrowing", ["files: ^docs/", "exclude: ^app"])
def test_a_runner_does_not_shrink_the_sources(repo, narrowing):
    config = f"repos:\n- repo: local\n  hooks:\n  - id: {CHECK}\n    {narrowing}\n"
    repo.commit({".pre-commit-config.yaml": config, "app.py": raising(DOOR)})
    repo.stage({GUIDE: guide(DOOR, "never was here")})
    assert repo.refused(CHECK, GUIDE, env={"PRE_COMMIT": "1"}) == at(4)


def test_unstaged_source_vouches_for_nothing(repo):
    repo.commit({"app.py": raising("kiln is cold")})
    repo.stage({GUIDE: guide(DOOR, "kiln is cold")})
    repo.write({"app.py": raising(DOOR)})
    assert repo.refused(CHECK) == at(3)
    assert repo.refused(CHECK, "--all") == at(4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(repo, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    repo.commit({"app.py": saved(raising(DOOR))})
    repo.stage({"README.md": saved("# Troubleshooting\n" + guide(DOOR, "never was here"))})
    assert repo.refused(CHECK) == ["README.md:5"]


def test_a_huge_file_blocks_only_a_quote_that_it_may_hold(repo, monkeypatch):
    for module in (snapshot, trees):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 1000)
    padding = "\n" * 2000
    repo.commit({"a.py": raising(DOOR), "big.js": f'x("glaze ran"){padding}', "big.md": padding})
    repo.stage({GUIDE: guide(DOOR, "never was here")})
    assert repo.refused(CHECK, "--all") == at(4)
    repo.stage({GUIDE: guide("glaze ran")})
    for _ in ("cold", "warm"):
        result = repo.pawl(CHECK, "--staged")
        assert result.code == 2
        assert "big.js is larger" in result.err


@pytest.mark.parametrize(
    ("path", "source", "quote"),
    [
        ("a.py", 'raise E("thermo"\n  "stat broke")', "thermostat broke"),
        ("a.go", 'package a\nvar e = New("no thermo" +\n  "stat")', "no thermostat"),
        ("a.py", 'raise E("tur" f"bine overspe"  # Why.\n "eded")', "turbine overspeeded"),
        ("a.py", r'raise E("the thermost\x61t broke")', "the thermostat broke"),
        ("a.js", r'throw "\u70c9\u306E\u6249\u304C\u958B"', "烉の扉が開"),
        ("a.jsx", "x = <p>Glasur ist zu d&uuml;nnfl&uuml;ssig</p>", "Glasur ist zu dünnflüssig"),
    ],
)
def test_a_word_that_is_split_or_escaped_is_found(repo, path, source, quote):
    repo.commit({path: source})
    repo.stage({GUIDE: guide(quote)})
    assert repo.refused(CHECK) == []
    repo.commit({})
    shutil.rmtree(repo.root / ".git/pawl")
    repo.stage({path: ""})
    assert repo.refused(CHECK) == at(3)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [('<Tab title="a">', "</Tab>"), (":::tip\n", ":::"), ("{% tab %}\n", "{% endtab %}")],
)
def test_a_table_in_a_wrapper_has_its_own_rows_only(repo, opening, closing):
    repo.stage({GUIDE: f"{opening}\n{guide('never was here')}{closing}\n"})
    assert repo.refused(CHECK) == at(4 + opening.count("\n"))


def test_one_quote_does_not_parse_the_repository(repo, monkeypatch):
    parsed, read = [], search.read_messages
    monkeypatch.setattr(search, "read_messages", lambda r, s, p: parsed.extend(p) or read(r, s, p))
    repo.commit({"a.py": raising(DOOR), **{f"m{n}.py": raising("shelf is open") for n in range(9)}})
    repo.stage({GUIDE: guide(DOOR)})
    assert repo.refused(CHECK) == repo.refused(CHECK) == []
    assert set(parsed) == {"a.py"}


def test_a_quote_is_first_sought_where_it_was_last_found(repo, monkeypatch):
    repo.commit({"a.py": raising(DOOR)})
    repo.stage({GUIDE: guide(DOOR)})
    assert repo.refused(CHECK) == []
    with monkeypatch.context() as no_search:
        no_search.delattr(search, "_likely_phrase")
        assert repo.refused(CHECK) == []
    repo.commit({"a.py": "", "b.py": raising(DOOR)})
    assert repo.refused(CHECK, "--all") == []
    repo.commit({"b.py": ""})
    assert repo.refused(CHECK, "--all") == at(3)


def test_skimming_the_sources_changes_no_verdict(repo, monkeypatch):
    rng = random.Random(5)
    holes = ["%s", "%(name)s", "{}", '" + name + "', "$name", ":name", "%name%", "\\n%d", "not"]
    gaps = [" ", " ", "\\n", ' " +\n  // Why.\n  "']
    quotes, sources = [], {}
    for name in ("oak", "elm", "ash", "fir", "yew", "box", "bay", "fig", "gum", "lime", "pine"):
        for verb in ("burns", "dries", "warps"):
            words = [f"{name}wood", "must", "be", "cut", "as", "it", verb]
            quotes.append(" ".join(words))
            words[rng.randrange(1, 6)] = rng.choice(holes)
            message = "".join(word + rng.choice(gaps) for word in words)
            sources[f"{name}_{verb}.js"] = f'// {quotes[-1]}\nthrow Error("{message}");\n'
    repo.commit(sources)
    repo.stage({GUIDE: guide(*quotes)})
    monkeypatch.setattr(search, "_likely_phrase", lambda quote: "in no file")
    quick = repo.refused(CHECK)
    shutil.rmtree(repo.root / ".git/pawl")
    monkeypatch.setattr(search, "_fits_closely", lambda probes, text: True)
    assert repo.refused(CHECK) == quick
    assert 0 < len(quick) < len(quotes) / 2


def test_many_rows_get_the_verdicts_that_few_do(repo, monkeypatch):
    messages = [f"valve v{number} is stuck" for number in range(5)]
    repo.commit({f"m{number}.py": raising(text) for number, text in enumerate(messages[1:])})
    repo.stage({GUIDE: guide(*messages, "valve v2 is"), "new.py": raising("valve v9 is stuck")})
    few = repo.pawl(CHECK, "--staged").out
    shutil.rmtree(repo.root / ".git/pawl")
    monkeypatch.setattr(search, "_MOST_SCORED_QUOTES", 2)
    assert repo.refused(CHECK) == at(3)
    assert f"{GUIDE}:3:" in few and "refused 1 finding" in few


def test_cached_and_uncached_runs_agree(repo):
    rng = random.Random(2)
    messages = [DOOR, "glaze ran down", "shelf cracked twice", "booking kiln: %s"]
    repo.commit({GUIDE: guide(*messages[:3], "booking kiln: glaze ran down")})
    seen = set()
    for _ in range(8):
        repo.stage({f"m{rng.randrange(3)}.py": raising(*rng.sample(messages, rng.randrange(3)))})
        warm = repo.refused(CHECK), repo.refused(CHECK, "--all")
        cache = repo.root / ".git/pawl"
        kept = cache.rename(cache.with_name("kept"))
        assert (repo.refused(CHECK), repo.refused(CHECK, "--all")) == warm
        shutil.rmtree(cache)
        kept.rename(cache)
        seen.add(str(warm))
        if rng.random() < 0.6:
            repo.commit({})
    assert len(seen) > 2


def test_a_broken_json_guide_cannot_be_checked(repo):
    repo.stage({"troubleshooting.json": '[{"error_anchor": "a b"},\n]'})
    result = repo.pawl(CHECK, "--staged")
    assert result.code == 2
    assert "troubleshooting.json:" in result.err


@pytest.mark.parametrize(
    ("path", "heading", "is_guide"),
    [
        *((path, "", True) for path in ("FAQ.md", "docs/errors.md", "docs/errors/E042.mdx")),
        *((path, "", True) for path in ("KNOWN_ISSUES.md", "docs/error-codes.md", "faq/kiln.md")),
        *(("a.md", f"## {title}\n", True) for title in ("❓ FAQ", "Common errors", "4. Errors")),
        ("a.md", "## Trouble shooting\n", True),
        ("a.md", "[Known issues](x.md)\n---\n", True),
        ("a.md", "---\ntitle: Error reference\n---\n# Kiln\n", True),
        *(("a.md", f"## {title}\n", False) for title in ("Error handling", "Handling errors")),
        *((path, "", False) for path in ("docs/error-handling.md", "docs/archive/faq.md")),
        *((path, "## Errors\n", False) for path in ("tasks/kiln.md", "CHANGELOG.md")),
        ("a.md", "# Changelog\n## Known issues\n", False),
        ("troubleshooting/migration.md", "", True),
    ],
)
def test_what_is_a_guide(repo, path, heading, is_guide):
    repo.stage({path: f"{heading}\n{guide('never was here')}"})
    assert bool(repo.refused(CHECK)) == is_guide


def test_a_named_file_is_read_or_declined(repo):
    repo.commit({name: guide("never was here") for name in ("help.txt", "help.org", "help.html")})
    assert repo.refused(CHECK, "help.txt", "help.org") == ["help.org:3", "help.txt:3"]
    repo.commit({"HELP": guide("never was here"), "run": "#!/bin/sh\n\n" + guide("")})
    assert repo.refused(CHECK, "HELP", "run") == ["HELP:3"]
    assert "help.html: error-anchors reads Markdown" in repo.pawl(CHECK, "help.html").err
    repo.commit({"pawl.toml": '[error-anchors]\ndocs = ["*.org", "img/**"]', "img/a.png": b"\0"})
    assert repo.refused(CHECK, "--all") == ["help.org:3"]


@pytest.mark.parametrize(
    ("files", "page", "code"),
    [
        (r"\.html$", "docs/help.html", 2),
        ("^docs/", "docs/troubleshooting.html", 2),
        ("^docs/", "docs/layout.html", 0),
        (r"\.(py|html)$", "docs/help.html", 0),
        (".", "templates/faq.html", 0),
    ],
)
def test_a_guide_that_a_hook_selects_is_read_or_declined(repo, files, page, code):
    config = f"repos:\n- repo: local\n  hooks:\n  - id: {CHECK}\n    files: {files}\n"
    repo.commit({".pre-commit-config.yaml": config, "app.py": raising(DOOR), "docs/conf.py": ""})
    repo.stage({page: "<p>kiln is cold</p>"})
    result = repo.pawl(CHECK, page, env={"PRE_COMMIT": "1"})
    assert result.code == code
    assert (f"{page}: error-anchors reads Markdown" in result.err) == bool(code)


def test_the_systems_errors_and_printed_names_need_no_waiver(repo):
    repo.commit({"app.py": "class Jam(Exception): ...\nclass Code(Enum):\n  LID_UP = 1\n"})
    repo.commit({"kiln.py": f"raise Jam({DOOR!r})"})
    true = (
        "kiln: command not found",
        "EACCES",
        "502 Bad Gateway",
        "LID_UP",
        "Code.LID_UP",
        f"Jam: {DOOR}",
    )
    repo.stage({GUIDE: guide("LID_DOWN", f"Clog: {DOOR}", *true)})
    assert repo.refused(CHECK) == at(3, 4)


def test_a_plain_word_at_an_end_is_a_value_only_beside_a_long_whole_message(repo):
    messages = ["cannot reach the harbour at {}", "{} is not a berth name", "bad berth {}"]
    repo.commit({"app.py": raising(*messages)})
    true = ("cannot reach the harbour at localhost", "foo is not a berth name")
    invented = ("bad berth today", "reach the harbour at dawn", "foo is not a berth")
    repo.stage({GUIDE: guide(*invented, *true)})
    assert repo.refused(CHECK) == at(3, 4, 5)


def test_strict_holds_headings_to_the_source(repo):
    repo.stage({GUIDE: "## `never was here`\n"})
    assert repo.refused(CHECK) == []
    repo.stage({"pawl.toml": "[error-anchors]\nstrict = true"})
    assert repo.refused(CHECK) == at(1)


def test_a_quote_past_the_limit_is_refused(repo):
    repo.stage({"app.py": raising("kiln " * 500), GUIDE: guide("kiln " * 500)})
    assert "longer than the limit" in repo.pawl(CHECK, "--staged").out


def test_new_wording_is_shown_even_when_it_shares_no_word(repo):
    repo.commit({"app.py": raising("glaze ran", DOOR, "kiln door is ajar"), GUIDE: guide(DOOR)})
    repo.stage({"app.py": raising("wet clay", "glaze ran", "shut the hatch", "kiln door is ajar")})
    assert '"shut the hatch" at app.py:3' in repo.pawl(CHECK, "--staged").out


def test_an_invented_quote_is_shown_the_nearest_message(repo):
    repo.commit({"app.py": raising("glaze ran", "oven %s must stay below %d degrees")})
    repo.stage({GUIDE: guide("`oven <name> must stay under 260 degrees`")})
    assert '"oven {} must stay below {} degrees" at app.py:2' in repo.pawl(CHECK, "--staged").out


def test_a_guide_with_nul_bytes_is_declined_for_that_reason(repo):
    repo.stage({"faq.md": "# FAQ\n\nThe kiln is slow to heat.\0\n"})
    result = repo.pawl(CHECK, "--staged")
    assert result.code == 2
    assert "faq.md holds NUL bytes" in result.text
