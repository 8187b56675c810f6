"""The table of languages: their file endings, comments, grammars and ways to report errors."""

from typing import NamedTuple

from pawl.text.paths import ending_of


class Language(NamedTuple):
    name: str
    #: File endings, in lower case and separated by spaces.
    endings: str
    #: What starts a comment, and what ends it if the line's end does not.
    comment: str
    comment_end: str = ""
    #: "module" or "module:function" for its tree-sitter grammar. Empty when pawl has none.
    grammar: str = ""
    #: What `identify` calls the programs that a #! line names for it.
    interpreters: str = ""
    #: False for data and markup, which hold no error messages.
    is_code: bool = True
    #: Its messages are read from its lines although it has a grammar, as where text needs no
    #: quotation marks. A language with no grammar is always read so.
    read_by_line: bool = False
    #: The operator that joins strings.
    concatenation: str = "+"
    #: Whether `{{` in a format stands for one brace.
    doubles_braces: bool = False
    #: Patterns for the calls that report an error, separated by spaces. Names that end in "error"
    #: or "exception", and the like, need no entry.
    error_calls: str = ""


# An ending belongs to the first entry that lists it.
_TABLE = (
    Language(
        "bash",
        "sh bash",
        "#",
        grammar="tree_sitter_bash",
        interpreters="sh bash",
        read_by_line=True,
    ),
    Language("csharp", "cs", "//", grammar="tree_sitter_c_sharp", doubles_braces=True),
    Language(
        "go",
        "go",
        "//",
        grammar="tree_sitter_go",
        error_calls=r"panic x?errors\.(?:New|Wrap|WithMessage)f?"
        r" Fatal\(\).*Msgf? Panic\(\).*Msgf?",
    ),
    Language("groovy", "groovy gradle", "//", grammar="tree_sitter_groovy", read_by_line=True),
    Language(
        "java",
        "java",
        "//",
        grammar="tree_sitter_java",
        error_calls="severe checkArgument checkState requireNonNull",
    ),
    Language(
        "javascript",
        "js jsx mjs cjs",
        "//",
        grammar="tree_sitter_javascript",
        interpreters="javascript",
        error_calls="reject",
    ),
    Language("kotlin", "kt kts", "//", grammar="tree_sitter_kotlin", read_by_line=True),
    Language(
        "php",
        "php",
        "//",
        grammar="tree_sitter_php:language_php",
        interpreters="php",
        concatenation=".",
        error_calls="die exit abort emergency error_log",
    ),
    Language(
        "python",
        "py pyi",
        "#",
        grammar="tree_sitter_python",
        interpreters="python",
        doubles_braces=True,
        error_calls=r"sys\.exit",
    ),
    Language("ruby", "rb", "#", grammar="tree_sitter_ruby", interpreters="ruby", read_by_line=True),
    Language(
        "rust",
        "rs",
        "//",
        grammar="tree_sitter_rust",
        doubles_braces=True,
        error_calls=r"panic bail anyhow eyre ensure unreachable unimplemented todo expect context"
        r" assert(?:_eq|_ne)? with_context wrap_err_with ok_or(?:_else)? \w*Error::\w+",
    ),
    Language(
        "tsx", "tsx", "//", grammar="tree_sitter_typescript:language_tsx", error_calls="reject"
    ),
    Language(
        "typescript",
        "ts mts cts",
        "//",
        grammar="tree_sitter_typescript:language_typescript",
        error_calls="reject",
    ),
    # Data and markup.
    Language("json", "json", "", grammar="tree_sitter_json", is_code=False),
    Language("toml", "toml", "#", grammar="tree_sitter_toml", is_code=False),
    Language("yaml", "yaml yml", "#", is_code=False),
    Language("ini", "ini cfg coveragerc properties", "#", is_code=False),
    Language("go module", "mod work", "//", is_code=False),
    Language("xml", "xml html csproj fsproj vbproj props targets", "<!--", "-->", is_code=False),
    Language("css", "css", "/*", "*/", is_code=False),
    Language("markdown", "md markdown mdc", "<!--", "-->", is_code=False),
    Language("mdx", "mdx", "{/*", "*/}", is_code=False),
    Language("restructuredtext", "rst", "..", is_code=False),
    Language("asciidoc", "adoc asciidoc", "//", is_code=False),
    # With no grammar, all that matters of a language is how its comments start.
    Language(
        "script", "awk cmake coffee cr ex exs fish gd jl ksh mk nim nix pl pm ps1 psm1 pyx r", "#"
    ),
    Language("other script", "rake tcl tf zsh", "#"),
    Language("c", "c cc cpp cu cxx h hh hpp hxx ino m mm", "//"),
    Language("c-like", "astro d dart fs fsx gleam hx scala sol svelte swift v vue zig", "//"),
    Language("sql-like", "adb elm hs lua sql", "--"),
    Language("lisp", "asm clj cljc cljs el lisp rkt scm", ";"),
    Language("erlang", "erl hrl", "%"),
    Language("ml", "ml pas", "(*", "*)"),
    Language("fortran", "f90 f95", "!"),
    Language("basic", "vb vbs", "'"),
    Language("batch", "bat cmd", "rem"),
)
LANGUAGES = {language.name: language for language in _TABLE}
_BY_ENDING = {ending: entry for entry in reversed(_TABLE) for ending in entry.endings.split()}


def language_of(path: str, data: bytes = b"") -> Language | None:
    """The file's language, by its ending or else by the #! line at the start of `data`."""
    language = _BY_ENDING.get(ending_of(path))
    if language:
        return language
    tags = interpreter_tags(data)
    if not tags:
        return None
    return next((one for one in _TABLE if not tags.isdisjoint(one.interpreters.split())), None)


def is_code_file(path: str) -> bool:
    """Whether its ending is that of a programming language."""
    language = language_of(path)
    return language is not None and language.is_code


def interpreter_tags(script: bytes) -> set[str]:
    """What `identify` calls the program on its #! line, such as "shell" and "bash"."""
    if not script.startswith(b"#!"):
        return set()
    from io import BytesIO

    from identify import identify

    command = identify.parse_shebang(BytesIO(script))
    return identify.tags_from_interpreter(command[0]) if command else set()
