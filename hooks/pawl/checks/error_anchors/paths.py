"""Which files are guides, and which are the sources whose messages a guide may quote."""

from __future__ import annotations

import re

from pawl.checks.error_anchors.options import Options
from pawl.core.run import Run
from pawl.text import roles
from pawl.text.globs import Globs
from pawl.text.languages import LANGUAGES, is_code_file
from pawl.text.lines import plain_words
from pawl.text.paths import ending_of, name_of

_MARKUPS = ("markdown", "mdx", "restructuredtext", "asciidoc")
MARKUP_ENDINGS = tuple(f".{end}" for name in _MARKUPS for end in LANGUAGES[name].endings.split())
GUIDE_ENDINGS = (*MARKUP_ENDINGS, ".json")
#: Other prose, which is read as Markdown when the user's own paths take it in.
TEXT_ENDINGS = (".txt", ".text", ".org", ".textile", ".rdoc", ".qmd", ".rmd", ".mdoc")
# Documents that a hook's `files:` may mean as guides, although pawl knows no such markup.
_OTHER_DOCUMENTS = ("html", "htm", "xml", "pdf", "docx", "odt", "rtf", "tex", "wiki", "ipynb")

TROUBLESHOOTING = "troubleshoot"
#: Every title of a guide holds one of these.
TITLE_WORDS = ("trouble", "faq", "frequently", "known", "common", "error")
_GUIDE_TITLE = (
    r"trouble ?shoot|\bfaqs?\b|\bfrequently asked\b"
    r"|\b(?:known|common)(?: \w+)? ?(?:issues|problems|errors)\b"
    r"|\berror ?(?:messages|codes|reference|catalog|catalogue|index|list|glossary)\b"
    r"|^(?:\d+ )*(?:(?!handl|\w+ing )\w+ ){0,2}errors(?: reference| and \w+)?$"
)
# `docs/error/E042.md` is a page of a catalogue, though a heading "Error" is seldom one.
_ERROR_FOLDER = "error"
_NOT_SHIPPED = (
    roles.VENDORED,
    roles.FIXTURE,
    roles.TEST,
    roles.SAMPLE,
    roles.DOCS,
    roles.GENERATED,
)


# Guides


def is_guide_title(title: str) -> bool:
    """Whether a heading, or the name of a file or folder, announces a guide."""
    lowered = title.lower()
    if not any(word in lowered for word in TITLE_WORDS):
        return False
    return re.search(_GUIDE_TITLE, plain_words(lowered)) is not None


def has_guide_name(path: str) -> bool:
    """Whether the path alone makes the whole file a guide."""
    return path.lower().endswith(GUIDE_ENDINGS) and _has_title_in(path)


def _has_title_in(path: str) -> bool:
    *folders, stem = path.lower().rpartition(".")[0].split("/")
    return _ERROR_FOLDER in folders or any(map(is_guide_title, [*folders, stem]))


def is_selected(run: Run[Options], path: str) -> bool | None:
    """As `Run.user_selected`, where to select a symbolic link is to select the page behind it."""
    selected = run.user_selected(path)
    if selected is False and path.lower().endswith((*MARKUP_ENDINGS, *TEXT_ENDINGS)):
        return path in run.shared(linked_guides).values()
    return selected


def linked_guides(run: Run[Options]) -> dict[str, str | None]:
    """The file behind each link among the `docs`. None when the repository does not hold it."""
    if run.own_paths is None:
        return {}
    links = [path for path in run.target.symlinks() if path.lower().endswith(MARKUP_ENDINGS)]
    selected = [path for path in links if run.user_selected(path) and not run.is_suppressed(path)]
    return run.target.resolve_links(selected)


def may_be_guide(run: Run[Options], path: str) -> bool:
    """Whether the file is a guide, or a document that may have a guide among its sections."""
    selected = is_selected(run, path)
    if selected is None:
        selected = _is_current_document(path)
    elif selected and not path.lower().endswith((*GUIDE_ENDINGS, *TEXT_ENDINGS)):
        selected = _is_named_as_guide(run, path)
    return selected and path != run.options.index and not run.is_suppressed(path)


def _is_current_document(path: str) -> bool:
    if not path.lower().endswith(MARKUP_ENDINGS) and not has_guide_name(path):
        return False
    return not roles.has_role(path, roles.VENDORED, roles.FIXTURE, roles.ARCHIVED)


def _is_named_as_guide(run: Run[Options], path: str) -> bool:
    """For a file in no known markup. `docs/**` matches images too, without meaning them."""
    globs = run.options.docs.globs if run.options.docs else ()
    if any(_spells_out_ending(glob, path) and Globs([glob])(path) for glob in globs):
        return True
    if run.scope.selection.names(path):
        return not is_code_file(path)
    return ending_of(path) in _OTHER_DOCUMENTS and _is_meant_by_hook(run, path)


def _is_meant_by_hook(run: Run[Options], path: str) -> bool:
    """Whether the hook's `files:` is a list of guides, and takes this one in by more than luck."""
    files = run.scope.selection.files(run.check_id)
    if files is None:
        return False
    spells_out_ending = not files(f"{path.rpartition('.')[0]}.other")
    return (spells_out_ending or _has_title_in(path)) and not run.shared(_hook_selects_source)


def _hook_selects_source(run: Run[Options]) -> bool:
    files = run.scope.selection.files(run.check_id)
    assert files
    selected = filter(files, run.target.paths())
    return any(is_code_file(path) and _is_shipped(path) for path in selected)


def _spells_out_ending(glob: str, path: str) -> bool:
    return (ending_of(path) or name_of(path).lower()) in name_of(glob).lower()


# Sources


def is_source(run: Run[Options], path: str) -> bool:
    """Whether the file's messages count. A hook runner's `files:` has no say in that."""
    if run.options.sources is None:
        counts = _may_be_code(path) and _is_shipped(path)
    else:
        globs = run.shared(_source_globs)
        counts = any(_asks_for(run, glob.globs[0], path) for glob in globs if glob(path))
    return counts and not run.is_excluded(path)


def _source_globs(run: Run[Options]) -> list[Globs]:
    assert run.options.sources
    return [Globs([glob]) for glob in run.options.sources.globs]


def _asks_for(run: Run[Options], glob: str, path: str) -> bool:
    """A folder or an ending that a glob spells out is wanted, whatever the defaults say."""
    literal_start = re.split(r"[*?[{]", glob.removeprefix("./").strip("/") + "/")[0]
    below_it = path.split("/")[literal_start.count("/") :]
    if not _is_shipped("/".join(below_it)):
        return False
    if _may_be_code(path):
        return True
    is_document = path.lower().endswith(MARKUP_ENDINGS) or TROUBLESHOOTING in path.lower()
    if is_document or path == run.options.index or (run.own_paths and run.own_paths(path)):
        return False
    return _spells_out_ending(glob, path)


def _may_be_code(path: str) -> bool:
    """A file with no ending may be a script, which its first line will tell."""
    return is_code_file(path) or not ending_of(path)


def _is_shipped(path: str) -> bool:
    return not roles.has_role(path, *_NOT_SHIPPED)


def is_guide_or_source(path: str) -> bool:
    """The check's default paths, as far as a name tells."""
    return _is_shipped(path) if is_code_file(path) else _is_current_document(path)


def may_hold_text(run: Run[Options], path: str) -> bool:
    """Whether it is a shipped file that is no source and no document, such as `locales/en.json`."""
    if not _is_shipped(path) or is_source(run, path) or path == run.options.index:
        return False
    is_document = path.lower().endswith((*MARKUP_ENDINGS, ".txt", ".jsonl"))
    return not (is_document or may_be_guide(run, path))
