import random

import pytest

from pawl.checks.error_anchors import error_sites, strings
from pawl.checks.error_anchors.messages import Use, code_lines, messages_in
from pawl.errors import PawlError
from pawl.text.languages import LANGUAGES, language_of

FRAMES = {
    "csharp": "class A { void f() {\n%s\n} }",
    "go": "package a\nfunc f() {\n%s\n}",
    "java": "class A { void f() {\n%s\n} }",
    "php": "<?php\n%s",
    "rust": "fn f() {\n%s\n}",
}


def messages(language, code, errors_only=False):
    return messages_in(LANGUAGES[language], FRAMES.get(language, "%s") % code, errors_only)


def texts(language, code, errors_only=False):
    found = messages(language, code, errors_only)
    return sorted(one.text for one in found if one.use not in (Use.QUIET, Use.NAME, Use.LINE))


def error_messages(language, source):
    return [one[:2] for one in messages_in(LANGUAGES[language], source.decode(), errors_only=True)]


STRINGS = [
    (
        "csharp",
        'x = $"a {b:N2} {{c}}" + d; y = @"e\\f"; log.LogInformation("g");',
        ["a {} {c}{}", "e\\f"],
    ),
    ("python", 'x = ("tray " # why\n  "is full")', ["tray is full"]),
    ("python", 'x = "tray " + name + " is " + (a + " full")', ["tray {} is {} full"]),
    ("python", 'x = "tray %(n)5.2f at 100%%" % d + " now"', ["tray {} at 100% now"]),
    ("python", 'x = "tray {0} of {name!r:>{w}}".format(a) + "!"', ["tray {} of {}!"]),
    ("python", "x = f\"{{tray}} {a['key']!r}\"", ["key", "{tray} {}"]),
    ("python", r'x = "a\tb\n  \x41\u00e9\N{BULLET}\101\"\\"', ['a b Aé•A"\\']),
    ("python", r'x = r"C:\new"', [r"C:\new"]),
    ("python", r'x = "\033[31mtoo hot\033[0m"', ["too hot"]),
    ("python", 'x = "100% done"', ["100% done"]),
    ("python", '"""a docstring"""\n# "a comment"\ndef f():\n  "another"', []),
    ("python", 'log.info("a" + f("b")); log.debug("c"); log.warning("d")', ["d"]),
    ("python", 'log.log(logging.INFO, "a"); log.log(logging.ERROR, "b")', ["b"]),
    ("python", 'build_info("kept")', ["kept"]),
    ("javascript", 'import a from "m"; x = `a ${b ? "c" : d}\\n` + e', ["a {} {}", "c"]),
    ("javascript", r'x = "\ud83d\ude00 \u{41} it\'s"', ["😀 A it's"]),
    ("javascript", 'x = "no {{name}} here"', ["no {} here"]),
    ("javascript", 'console.info("a"); t.trace("b", () => { fail("c") })', ["c"]),
    (
        "javascript",
        'x = <p id="i">No {n} seats &amp;{" "}\n<b>beds</b></p>',
        ["No {} seats & {}", "beds", "i"],
    ),
    ("javascript", r"x = String.raw`a \d`; f('b %j %O')", [r"a \d", "b {} {}"]),
    ("java", 'f("a%nb {0,number,integer}"); Log.d(T, "c"); Log.e(T, "d");', ["a b {}", "d"]),
    (
        "java",
        'new B("a ").append(n).append(" b"); s.append("c").append(d);',
        ["a {} b", "c{}"],
    ),
    ("php", """sprintf("a %'.10d");""", ["a {}"]),
    ("rust", 'panic!(concat!("a ", env!("B"), " c"));', ["B", "a {}{} c"]),
    ("tsx", "x = <p>Seat is\n   taken</p>", ["Seat is taken"]),
    ("typescript", 'enum E { A = "E_A" }; x = <T>("a" + b)', ["E_A", "a{}"]),
    ("go", 'x := fmt.Errorf("berth %[1]q: %+v "+`is \\n`, a)', ["berth {}: {} is \\n"]),
    ("go", 'log.Debugf("a"); slog.InfoContext(c, "b"); l.Info().Str("c", d).Msg("e")', []),
    ("go", 'x := errors.Trace(New("a")); y := Info{Text: "b"}', ["a", "b"]),
    ("java", 'x = "a " + n + """\n  b\\tc%n"""; log.fine("d");', ["a {} b c"]),
    ("php", r"""$x = "a $b {$c->d}" . ' it\'s $e\n';""", [r"a {} {} it's $e\n"]),
    ("php", "$x = <<<A\n a $b\n c\n A;\n$y = <<<'B'\n d $e\n f\n B;", ["a {} c", "d $e f"]),
    ("php", "$l->info('a'); Log::debug('b'); sprintf('c %1$s', $d);", ["c {}"]),
    ("rust", 'bail!("a {name} {:?} \\\n   b", r#"c "d""#);', ["a {} {} b", 'c "d"']),
    ("rust", 'x(concat!("a ", "b")); y("c ".to_string() + &d);', ["a b", "c {}"]),
    ("rust", 'log::info!("a"); select! { _ = x => debug!("b") }', []),
    ("rust", '#[doc = "a"] #[cfg(not(test))] fn g() { x("b") }', ["b"]),
    ("rust", '#[tokio::test]\n// why\n#[ignore] fn g() { x("a") } fn h() { x("b") }', ["b"]),
    ("rust", '#[cfg(all(unix, test))] mod m { const A: S = "a"; }', []),
    ("rust", 'mod m { #![cfg(test)] const A: S = "a"; }', []),
]

SITES = [
    ("csharp", 'throw new X("a b"); Console.Error.WriteLine("c d"); G("e f");', ["a b", "c d"]),
    ("csharp", '} class Jam : Exception { Jam() : base("a b") {', ["a b"]),
    ("python", 'x = "a b"\nraise E("c d", code="e")', ["c d"]),
    ("python", 'raise E(text, code="a"); raise E(404, "Gone")', ["Gone"]),
    ("go", 'http.Error(w, "Forbidden", 403); slog.Error("a b", "key", v)', ["Forbidden", "a b"]),
    ("php", "error_log('a b');", ["a b"]),
    ("rust", 'todo!("a b"); assert_eq!(x, y, "c d");', ["a b", "c d"]),
    ("python", 'raise E("""add\n  class A:\n    pass\nhere""")', ["add class A: pass here"]),
    ("python", 'raise E(self.texts["a"], code="b")', []),
    ("python", 'raise E(_("a %s") % ", ".join(d["b c"]))', ["a {}"]),
    ("python", 'raise E("a b" if k == "c" else "d e")', ["a b", "d e"]),
    ("python", 'log.error("a b"); log.warning("c d"); sys.exit("e f")', ["a b", "e f"]),
    ("python", 'EMPTY = "a {}"\ndef f():\n  raise E(EMPTY.format(1))', ["a {}"]),
    (
        "python",
        'def f():\n  m = "a b"\n  raise E(m)\ndef g():\n  m = "c d"\n  log.error(1)',
        ["a b"],
    ),
    ("python", 'class Jam(Exception):\n  def __init__(s):\n    super().__init__("a b")', ["a b"]),
    ("python", 'class Form(Base):\n  def __init__(s):\n    super().__init__("a b")', []),
    ("python", 'def f():\n  x = """\nfree text\n"""\n  raise E("a b")', ["a b"]),
    (
        "javascript",
        'throw "a b"; reject("c d"); e = new TypeError(`e ${f}`); g("h i")',
        ["a b", "c d", "e {}"],
    ),
    ("javascript", 'onError(() => { show("a b"); throw E("c d") })', ["c d"]),
    (
        "typescript",
        'const M = "a b"; class E extends Error { constructor() { super(M) } }',
        ["a b"],
    ),
    (
        "go",
        'errors.New("a b"); panic("c d"); x := &PathError{Op: "e f"}; g("h i")',
        ["a b", "c d", "e f"],
    ),
    (
        "go",
        'log.Fatalf("a b"); l.Error().Msg("c d"); m := "e f"; errors.New(m)',
        ["a b", "c d", "e f"],
    ),
    ("java", 'throw new X(String.format("a %d", n)); log.error("b c"); g("d e");', ["a {}", "b c"]),
    ("php", "throw new X('a b'); die('c d'); exit('e f'); g('h i');", ["a b", "c d", "e f"]),
    (
        "rust",
        'x.expect("a b"); Err(format!("c {d}")); panic!("e f"); g("h i");',
        ["a b", "c {}", "e f"],
    ),
    ("rust", 'enum E { #[error("a {0}")] A } #[test] fn t() { panic!("b c") }', ["a {}"]),
    (
        "python",
        'print("a b", file=sys.stderr); sys.stderr.write("c d"); print("e f")',
        ["a b", "c d"],
    ),
    (
        "python",
        'echo("a b", err=True); print(f"Error: no {x}"); run("c d", stderr=E)',
        ["Error: no {}", "a b"],
    ),
    ("go", 'fmt.Fprintf(os.Stderr, "a %s", b); fmt.Fprintln(w, "c d")', ["a {}"]),
    ("rust", 'eprintln!("a b"); println!("c d");', ["a b"]),
    ("java", 'System.err.println("a b"); System.out.println("c d");', ["a b"]),
    (
        "javascript",
        'process.stderr.write("a b"); console.log("❌ Error: c")',
        ["a b", "❌ Error: c"],
    ),
    ("php", "fwrite(STDERR, 'a b');", ["a b"]),
    ("bash", 'echo "a $b c" >&2\necho "d e"\ndie "f g"\necho h i >&2', ["a {} c", "f g", "h i"]),
    ("bash", 'cat >&2 <<EOF\n  no $lid\nEOF\necho "ERROR: a b"\nls', ["ERROR: a b", "no {}"]),
    ("kotlin", 'throw Jam(\n  "a b"\n)\nshow("c d")', ["a b"]),
]


@pytest.mark.parametrize(("language", "code", "expected"), STRINGS)
def test_every_string_expression(language, code, expected):
    assert texts(language, code) == expected


@pytest.mark.parametrize(("language", "code", "expected"), SITES)
def test_messages_at_error_sites(language, code, expected):
    assert texts(language, code, errors_only=True) == expected


@pytest.mark.parametrize("language", ["python", "javascript", "java", "go"])
def test_a_long_chain_is_joined_without_recursion(language):
    code = "x = " + " + ".join(['"ab "'] * 5000) + ";"
    assert texts(language, code) == [" ".join(["ab"] * 5000)]


def test_leaving_out_runs_of_classes_and_functions_keeps_lines():
    unmarked = b"\nclass A:\n  x = 1\n\n@cache\ndef f():\n  pass\n\ndef g():\n  pass\n"
    assert error_messages("python", unmarked + b'raise E("a b")') == [("a b", 11)]


def test_leaving_out_functions_keeps_lines():
    source = b'class A:\n  def f(s):\n    return 1\n\n  def g(s):\n    raise E("a b")\n'
    shorter, _ = error_sites.without_unmarked_definitions(
        source, error_sites.prefilter(LANGUAGES["python"], source)
    )
    assert b"return" not in shorter
    assert error_messages("python", source) == [("a b", 6)]


@pytest.mark.parametrize(
    ("style", "text", "expected"),
    [
        ("#", '# a\necho "b # c" # d\n=begin\ne\n=end\nf $#', ['echo "b # c"', "f $#"]),
        ("//", '#error "a"\n/* b\n c */ d("//e"); // f', ['#error "a"', 'd("//e");']),
        ("--", "--[[ a\nb ]] c -- d", ["c"]),
        ("rem", "REM a\n:: b\necho c", ["echo c"]),
        (";", '(a "b;c") ; d', ['(a "b;c")']),
    ],
)
def test_lines_less_comments(style, text, expected):
    assert [line for line, _ in code_lines(text, style)] == expected


def test_quoted_text_on_a_line_has_holes():
    line = r'''die "no $file in ${dir}\n" 'one' "at #{a} for %s"'''
    assert texts("script", line) == ["at {} for {}", "no {} in {}"]


def test_mangled_source_is_read_without_a_fault():
    rng = random.Random(3)
    for language, code, _ in (STRINGS + SITES) * 8:
        source = bytearray((FRAMES.get(language, "%s") % code).encode())
        for _ in range(3):
            at = rng.randrange(len(source) + 1)
            source[at : at + rng.randrange(3)] = rng.choice([b"", *map(str.encode, "\"'\\({<+%\n")])
        text = source.decode(errors="replace")
        found = messages_in(LANGUAGES[language], text)
        found += messages_in(LANGUAGES[language], text, errors_only=True)
        found += messages_in(LANGUAGES[rng.choice(["script", "c"])], text)
        assert all(one.text and 0 < one.line <= text.count("\n") + 1 for one in found)


# Ways to report an error, of which every language must understand one.
REPORTS = [
    'throw new Error("kiln door is open");',
    'class A { void f() { throw new Error("kiln door is open"); } }',
    '<?php throw new Error("kiln door is open");',
    'raise ValueError("kiln door is open")',
    'package a\nvar e = fmt.Errorf("kiln door is open")',
    'fn f() { panic!("kiln door is open"); }',
]


@pytest.mark.parametrize("name", [name for name, entry in LANGUAGES.items() if entry.is_code])
def test_every_language_in_the_table_gives_an_index(name):
    language = LANGUAGES[name]
    for errors_only in (False, True):
        found = [one.text for code in REPORTS for one in messages_in(language, code, errors_only)]
        assert "kiln door is open" in found
    if language.grammar:
        assert all(language_of(f"a.{ending}") is language for ending in language.endings.split())


@pytest.mark.parametrize("name", ["groovy", "kotlin", "ruby"])
def test_a_grammar_needs_no_description(name):
    language = LANGUAGES[name]._replace(read_by_line=False)
    code = 'fun f() {\n  fail(Error("kiln door " + "is open"))\n}'
    assert [one.text for one in messages_in(language, code, errors_only=True)] == [
        "kiln door is open"
    ]


def test_a_grammar_with_no_strings_is_a_fault(monkeypatch):
    monkeypatch.setattr(strings, "_LITERAL", "no such kind")
    with pytest.raises(PawlError, match="set read_by_line"):
        messages_in(LANGUAGES["go"]._replace(endings="gox"), 'x := "a b"')


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "python",
            "class Code(Enum):\n  LID_OPEN = auto()\n  def Show(s): X = 1",
            ["Code", "LID_OPEN"],
        ),
        ("python", "# class Jam, enum\nraise errors.Stuck(a)\nLIMIT = 3", ["Stuck"]),
        ("java", "} enum E { LID_OPEN, LID_BENT(2); int F; ", ["LID_BENT", "LID_OPEN"]),
        ("typescript", "enum E { LID_OPEN, LID_BENT = 2 }", ["LID_BENT", "LID_OPEN"]),
        ("rust", "enum E { LidOpen, LidBent(u8) }", ["LidBent", "LidOpen"]),
        ("php", "enum E { case LID_OPEN; }", ["LID_OPEN"]),
        ("go", "const (\n LidOpen = 1 << iota\n LidBent\n)", ["LidBent", "LidOpen"]),
    ],
)
def test_names_that_a_runtime_prints(language, code, expected):
    names = [
        one.text for one in messages(language, code) if one.use is Use.NAME and one.text != "A"
    ]
    assert sorted(names) == expected


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", 'if "a b" in text: pass'),
        ("python", 'x = text == "a b"'),
        ("go", 'x := strings.Contains(err.Error(), "a b")'),
        ("javascript", 'x = e.message.includes("a b")'),
        ("bash", 'echo "$out" | grep -q "a b"'),
    ],
)
def test_text_that_is_only_looked_for(language, code):
    assert [one.use for one in messages(language, code) if one.text == "a b"] == [Use.COMPARED]


def test_the_prefilter_of_error_sites_loses_none(monkeypatch):
    quick = [texts(language, code, errors_only=True) for language, code, _ in SITES]
    monkeypatch.setattr(error_sites, "prefilter", lambda _, source: bytearray([1] * len(source)))
    assert [texts(language, code, errors_only=True) for language, code, _ in SITES] == quick


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('fail("bad block %d in "\n  "the last "\n  "row");', ["bad block {} in the last row"]),
        ('fail("no lid" +\n  " on it")', ["no lid on it"]),
        ('die "no lid" \\\n  "fit one"', ["fit one", "no lid"]),
    ],
)
def test_a_string_that_wraps_is_joined_with_no_parser(code, expected):
    assert texts("script", code) == expected
