"""The table of languages: their file endings, comments, interpreters and grammars."""

from __future__ import annotations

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


_TABLE = (
    Language("bash", "sh bash", "#", grammar="tree_sitter_bash", interpreters="sh bash"),
    Language("go", "go", "//", grammar="tree_sitter_go"),
    Language("groovy", "groovy gradle", "//", grammar="tree_sitter_groovy"),
    Language("java", "java", "//", grammar="tree_sitter_java"),
    Language(
        "javascript",
        "js jsx mjs cjs",
        "//",
        grammar="tree_sitter_javascript",
        interpreters="javascript",
    ),
    Language("kotlin", "kt kts", "//", grammar="tree_sitter_kotlin"),
    Language("php", "php", "//", grammar="tree_sitter_php:language_php", interpreters="php"),
    Language("python", "py pyi", "#", grammar="tree_sitter_python", interpreters="python"),
    Language("ruby", "rb", "#", grammar="tree_sitter_ruby", interpreters="ruby"),
    Language("rust", "rs", "//", grammar="tree_sitter_rust"),
    Language("tsx", "tsx", "//", grammar="tree_sitter_typescript:language_tsx"),
    Language(
        "typescript", "ts mts cts", "//", grammar="tree_sitter_typescript:language_typescript"
    ),
    # Data and markup.
    Language("json", "json", "", grammar="tree_sitter_json", is_code=False),
    Language("toml", "toml", "#", grammar="tree_sitter_toml", is_code=False),
    Language("yaml", "yaml yml", "#", is_code=False),
    Language("ini", "ini cfg coveragerc properties", "#", is_code=False),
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
    Language("c-like", "astro cs d dart fs fsx gleam hx scala sol svelte swift v vue zig", "//"),
    Language("sql-like", "adb elm hs lua sql", "--"),
    Language("lisp", "asm clj cljc cljs el lisp rkt scm", ";"),
    Language("erlang", "erl hrl", "%"),
    Language("ml", "ml pas", "(*", "*)"),
    Language("fortran", "f90 f95", "!"),
    Language("basic", "vb vbs", "'"),
    Language("batch", "bat cmd", "rem"),
)
LANGUAGES = {language.name: language for language in _TABLE}
_BY_ENDING = {ending: language for language in _TABLE for ending in language.endings.split()}


def language_of(path: str, data: bytes = b"") -> Language | None:
    """The file's language, by its ending or else by the #! line at the start of `data`."""
    language = _BY_ENDING.get(ending_of(path))
    if language:
        return language
    tags = interpreter_tags(data)
    if not tags:
        return None
    return next((one for one in _TABLE if not tags.isdisjoint(one.interpreters.split())), None)


def interpreter_tags(script: bytes) -> set[str]:
    """What `identify` calls the program on its #! line, such as "shell" and "bash"."""
    if not script.startswith(b"#!"):
        return set()
    from io import BytesIO

    from identify import identify

    command = identify.parse_shebang(BytesIO(script))
    return identify.tags_from_interpreter(command[0]) if command else set()
