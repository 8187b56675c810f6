import random

import pytest

from pawl.checks.error_anchors import matching, prefilter, runtime
from pawl.checks.error_anchors.matching import Catalog, match
from pawl.checks.error_anchors.messages import Message, Use
from pawl.checks.error_anchors.runtime import is_system_error
from pawl.errors import CannotCheck


def passes(text, *templates, use=Use.ERROR):
    """Also holds the shortcuts to the rules: none may lose a quote that the rules pass."""
    messages = [Message(template, 1, use) for template in templates]
    catalog = Catalog(messages)
    chain = match(text, messages, catalog.has_name)
    assert bool(catalog.match(text)) == bool(chain)
    for message in chain:
        source = prefilter.as_printed(f'fail("{message.text}")')
        probes = prefilter.probes_for(text)
        assert any(prefilter.fits(probe, source, prefilter.holds_neighbours) for probe in probes)
    if len(chain) == 1:
        phrases = prefilter.phrases_in(source)
        assert any(map(phrases.issuperset, prefilter.keys_of_row(text)))
    return bool(chain)


OVEN = "oven {} cannot exceed {} degrees"
LONG = "the kiln door stayed open during the second firing cycle"
WRAP = ("booking ferry {}: {}", "car deck is full", "sync: {}", "tide is out", "timeout")

REAL = [
    ("oven left-2 cannot exceed 260 degrees", OVEN),
    ("oven a/b.csv cannot exceed N degrees", OVEN),
    ('oven "left of the sink" cannot exceed 1,000.5 degrees', OVEN),
    ("oven <name> cannot exceed {n} degrees", OVEN),
    ("oven ${name} cannot exceed %d degrees", OVEN),
    ("oven ... cannot exceed … degrees", OVEN),
    ("oven left cannot exceed 3 degrees", OVEN),
    ("ValueError: oven {} cannot", OVEN),
    ("error: a.b.FooException: oven {} cannot", OVEN),
    ("Caused by: java.io.IOException: oven {} cannot", OVEN),
    ('Exception in thread "main" java.io.IOException: oven {} cannot', OVEN),
    ("<shelf> node is empty", "<{}> node is empty"),
    ("<%s> node is empty", "<{}> node is empty"),
    ("kiln door <A(> stayed open", "kiln door {} stayed open"),
    ("the kiln", LONG),
    ("door stayed open", LONG),
    ("... door stayed open ...", LONG),
    ("the kiln ... firing cycle", LONG),
    ("timeout", "timeout"),
    ("not found", "not found"),
    ("failed to <action>", "failed to {}"),
    ("a.csv not found", "{} not found"),
    ("unknown flavour: mint", "unknown flavour: {}"),
    ("unknown flavour (mint)", "unknown flavour ({})"),
    ("user 'Ann Lee' is locked", "user '{}' is locked"),
    ("user '<name>' is locked", "user {} is locked"),
    ("can’t open “a b” today", 'can\'t open "{}" today'),
    ("timed out after 30s", "timed out after {}s"),
    ("3 files were left behind", "{} file{} were left behind"),
    ("GITHUB_TOKEN is not set", "{}_TOKEN is not set"),
    ("usage: kiln <file>", "usage: kiln <file>"),
    ("Loading...", "Loading..."),
    ("disk full", "Error: disk full"),
    ("ValueError: ...", "ValueError: {}"),
    ("price $5 is too low", "price ${} is too low"),
    ("配置文件 a.toml 不存在", "配置文件 {} 不存在"),
    ("cafe\u0301 is shut", "café is shut"),
    ("booking ferry F12: car deck is full", *WRAP),
    ("booking ferry <id>: tide is out: car deck", *WRAP),
    ("tide is out: <cause>", *WRAP),
    ("tide is out: timeout", *WRAP),
    ("booking ferry F12: dial tcp 10.0.0.1:80: connection refused", *WRAP),
    ("recipe is unreadable at step 4: what a mess", "recipe is unreadable at step {}: {}"),
    ("cannot load %% from disk", "cannot load % from disk"),
    ("cannot load a.csv from disk", "cannot load % from disk"),
    ("cannot load <file> from disk", "cannot load %name% from disk"),
    ("cannot load <file> from disk", "cannot load {}ile% from disk"),
    ("cannot load <file> from disk", "cannot load :file from disk"),
    ("cannot load %% from disk", "cannot load {} from disk"),
    ("mill.config.Jam: door is stuck", "door is stuck", "Jam"),
    ("[E042] door is stuck", "door is stuck", "E042"),
    ("error[E042]: door is stuck", "door is stuck"),
    ("✗ door is stuck", "door is stuck"),
    ('time=2024-05-01T10:00:00Z level=ERROR msg="door is stuck" id=3', "door is stuck"),
    ('{"level":"error","msg":"door is stuck","id":3}', "door is stuck"),
    ('2024/05/01 10:00:00 WARN door is stuck id=3 why="a b"', "door is stuck"),
    ("2024-05-01 10:00:00,120 - kiln.door - ERROR - door is stuck", "door is stuck"),
    ("2024-05-01 10:00:00,120 - kiln - ERROR - door is stuck", "door is stuck"),
    ("ERROR:root:door is stuck", "door is stuck"),
    ("[warn] kiln::door: door is stuck", "door is stuck"),
    ('error kiln/door.go:12 door is stuck {"id": 3}', "door is stuck"),
    ('E0501 10:00:00.123 7 door.go:12] "door is stuck" id=3', "door is stuck"),
]
INVENTED = [
    ("Oven {} cannot exceed", OVEN),
    ("oven cannot exceed 260 degrees", OVEN),
    ("oven left one cannot exceed 260 degrees", OVEN),
    ("oven v1 v2 cannot exceed 260 degrees", OVEN),
    ("oven v1 cannot exceed many", OVEN),
    ("oven v1 cannot <verb> 3 degrees", OVEN),
    ("Note: oven {} cannot", OVEN),
    ("kiln", LONG),
    ("door stayed", LONG),
    ("... door stayed", LONG),
    ("kiln door ... cycle", LONG),
    ("the kiln <what> stayed open", LONG),
    ("kiln door stayed op", LONG),
    ("failed to", "failed to weigh parcel"),
    ("failed to v2", "failed to {}"),
    ("failed to dock.", "failed to {}."),
    ("timetable not found", "{} not found"),
    ("cannot dock here", "cannot {} here"),
    ("copy v1 v2", "copy {} {}"),
    ("move big red boxes today", "move {} {} boxes today"),
    ("<a>: <b>", "{}: {}"),
    ("E_SEAT", "E_SEAT_TAKEN"),
    ("API_KEY is not set", "OPENAI_API_KEY is not set"),
    ("配置文件 损坏", "配置文件 {} 不存在"),
    ("booking ferry F12: captain is ashore", *WRAP),
    ("booking ferry F12: deck is full", *WRAP),
    ("car deck: tide is out", *WRAP),
    ("sync: tide is out", *WRAP),
    ("tide is out: v2", *WRAP),
    ("is unreadable at step 4: what a mess", "recipe is unreadable at step {}: {}"),
    ("recipe is unreadable at step 4: what a mess", "recipe is unreadable at step {}: {}; retry"),
    ("cannot read recipe: what a mess", "cannot read recipe: {}"),
    ("Jam: door is stuck", "door is stuck"),
    ('level=error msg="door is bent" id=3', "door is stuck"),
    ("ERROR door is stuck again id=3", "door is stuck"),
    ("kiln is 50 full", "kiln is {}% full"),
]


@pytest.mark.parametrize("case", REAL, ids=lambda case: case[0])
def test_real_quotes_pass(case):
    assert passes(*case)


@pytest.mark.parametrize("case", INVENTED, ids=lambda case: case[0])
def test_invented_quotes_do_not(case):
    assert not passes(*case)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("has no captain", True),
        ("fatal: ferry has no captain", True),
        ("has no cap", False),
        ("as no captain", False),
        ("ferry has captain", False),
    ],
)
def test_a_line_with_no_grammar_counts_verbatim(text, expected):
    assert passes(text, r'puts "\nferry has no captain"', use=Use.LINE) == expected


WORDS = ["kiln", "door", "glaze", "shelf", "cracked", "heats", "slowly", "beyond", "the", "not"]
STRANGERS = ["harbour", "ferry", "quickly", "under"]
VALUES = ["v2", "a/b.csv", "N", "42", '"two words"', "'x'", "--all", "left-2", "<name>", "1.5"]


def random_message(rng):
    """Fixed words outnumber holes, and some of them are not generic."""
    parts = rng.sample(WORDS, rng.randint(5, 9))
    for _ in range(rng.randint(0, 3)):
        parts.insert(rng.randint(0, len(parts)), "{}")
    return parts


def test_a_filled_message_passes_and_an_altered_one_does_not():
    rng = random.Random(7)
    for _ in range(300):
        parts = random_message(rng)
        message = " ".join(parts)
        filled = [rng.choice(VALUES) if part == "{}" else part for part in parts]
        assert passes(" ".join(filled), message), filled

        fixed = [index for index, part in enumerate(parts) if part != "{}"]
        at, stranger = rng.choice(fixed[1:-1]), rng.choice(STRANGERS)
        for middle in ([stranger], [stranger, filled[at]], []):
            altered = " ".join([*filled[:at], *middle, *filled[at + 1 :]])
            assert not passes(altered, message), (altered, message)


def test_any_quote_is_judged_without_a_fault():
    rng = random.Random(11)
    scraps = [*"\"'`:.()<>{}%$=_ ", ": ", "...", "{}", "Error", "kiln ", "door ", "v2", "炉"]
    for _ in range(1000):
        text = "".join(rng.choices(scraps, k=rng.randint(1, 10)))
        assert not passes(text, "{}: {}", "harbour is shut", "{} {}: {}"), text


def test_many_ellipses_match_in_bounded_time(monkeypatch):
    message = " ".join(["aa {}"] * 45) + " zz"
    assert passes("aa ... " * 30 + "zz", message)
    monkeypatch.setattr(matching, "_MAX_STEPS", 1000)
    with pytest.raises(CannotCheck, match="too many ways"):
        passes("aa ... " * 30 + "zz aa", message)


@pytest.mark.parametrize(
    "quote",
    [
        *("kiln: command not found", "zsh: killed kiln", "sh: 1: kiln: not found", "ENOENT"),
        "'kiln' is not recognized as an internal or external command",
        *("No space left on device", "open /var/kiln.db: permission denied"),
        *("mv: data: Is a directory", "OSError: [Errno 28] No space left on device"),
        "Error: listen EADDRINUSE: address already in use :::3000",
        "ENOENT: no such file or directory, open 'a b'",
        *("Permission denied (publickey).", "syntax error near unexpected token '('"),
        *("403 Forbidden", "HTTP/1.1 502 Bad Gateway", "HTTP 429", "Unauthorized (401)"),
    ],
)
def test_the_systems_errors(quote):
    assert is_system_error(quote)


@pytest.mark.parametrize(
    "quote",
    [
        *(
            "EKILNJAM",
            "recipe not found",
            "403 kiln is locked",
            "404 Forbidden",
            "kiln: lid is open",
        ),
        *(
            "kiln motor exploded: permission denied",
            "glaze permission denied",
            "kiln command failed",
        ),
    ],
)
def test_errors_that_only_look_like_the_systems(quote):
    assert not is_system_error(quote)


def test_the_prefilter_of_the_systems_errors_hides_none(monkeypatch):
    rng = random.Random(3)
    parts = ["E2BIG", "EIO", "Broken Pipe", "killed", "302", "Found", "HTTP", "503", "open", "kiln"]
    quotes = [" ".join(rng.sample(parts, rng.randint(1, 3))) for _ in range(200)]
    quick = list(filter(is_system_error, quotes))
    monkeypatch.setattr(runtime, "_may_hold_system_text", lambda text: True)
    assert list(filter(is_system_error, quotes)) == quick != []
