import random

import pytest

from pawl.checks.error_anchors.catalog import Catalog
from pawl.checks.error_anchors.matching import grounding
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.probes import likeness, probes_for
from pawl.checks.error_anchors.quotes import Quote


def passes(text, *templates, is_line=False):
    """Also holds the two shortcuts to the rules: neither may lose a quote that the rules pass."""
    messages = [Message(template, "a.py", 1, is_line) for template in templates]
    quote, catalog = Quote(text), Catalog()
    verdict = bool(grounding(quote, lambda: messages))
    catalog.add(messages)
    assert bool(catalog.grounding(quote)) == verdict
    if verdict:
        source = "\n".join(f'fail("{template}")' for template in templates)
        assert likeness({text: probes_for(quote)}, "a.py", source.encode())[1][text] >= 1
    return verdict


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
    assert passes(text, r'puts "\nferry has no captain"', is_line=True) == expected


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
        quote, catalog = Quote(text), Catalog()
        catalog.add([Message("{}: {}", "a.py", 1), Message("harbour is shut", "a.py", 2)])
        assert not catalog.grounding(quote), text
        assert not grounding(quote, lambda: [Message("{} {}: {}", "a.py", 1)]), text
