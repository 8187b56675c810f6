"""Links and paths in documents that led to a file before the change, and lead nowhere after it."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from pawl.checks.doc_symbols.maintained import TOOL_FOLDER
from pawl.checks.doc_symbols.mentions import Page, deleted_paths, new_paths, pages_holding
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_prose
from pawl.checks.doc_symbols.table import table_of
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.git.trees import links
from pawl.text import roles
from pawl.text.history import is_history
from pawl.text.languages import is_code_file, language_of
from pawl.text.paths import folder_of, lineage, name_of, under

CODE = "ERR_DOC_FILE_MISSING"
_ADVICE = "Point the document at the new path, drop the mention, or restore the file."

# A URL comes first, so that no part of it is taken for a path.
_MENTION = re.compile(
    rb"""(?mx)
      (?<![\w+.-]) [a-zA-Z][\w+.-]*+ :// [^\s)>"'`]*
    | (?: \]\( | ^[ ]{0,3} \[ [^]^\n]+ \]: | \b(?:href|src)=["'] ) [ ]*+ (?! [\w+.-]++: )
      (?: <(?P<bracketed> [^<>\n]++ )> | (?P<link> (?> (?: [^\s()<>"'`]++ | \([^\s()]*\) )+ ) ) )
    | (?P<name> [\w\x80-\xff.~$@*{}/-]++ )
    """
)
# Site generators let a link leave out the end of a page's path.
_PAGE_ENDINGS = ("", ".md", ".mdx", "/index.md", "/index.mdx", "/README.md")
_LONGEST_PATH = 1000
_NOT_THE_PRODUCT = (roles.VENDORED, roles.FIXTURE, roles.SAMPLE, roles.GENERATED)


class _Mention(NamedTuple):
    path: str
    is_link: bool
    start: int
    end: int


def findings(run: Run[Options]) -> Iterator[Finding]:
    before, after = _Tree(run.base), _Tree(run.target)
    deleted = run.shared(deleted_paths)
    gone = {above for path in deleted for above in lineage(path)} - after.paths
    if not gone:
        return
    # A document that moves takes its relative links along, whatever they name.
    added = set(run.changed or ()) - before.paths
    words = _words_for(gone)
    for page in pages_holding(run, words, also=added, notes=True):
        mentions = _mentions(page, None if page.path in added else words)
        reported = set()
        # A link's text often repeats its target, and then the link is the one to report.
        for mention in sorted(mentions, key=lambda one: not one.is_link):
            target = _lost_target(mention, page, before, after)
            if not target or not (mention.is_link or _names_our_file(run, page, mention, target)):
                continue
            message = _message(run, mention, target)
            finding = page.finding(CODE, message, _ADVICE, mention.start, mention.end)
            if (finding.line, target) not in reported:
                reported.add((finding.line, target))
                yield finding


def _lost_target(mention: _Mention, page: Page, before: _Tree, after: _Tree) -> str | None:
    """What the mention led to before the change, if it leads nowhere now."""
    if after.find(mention, page.path):
        return None
    target = before.find(mention, page.old_path)
    was_whole_path = target and "/" in mention.path.rstrip("/")
    if not was_whole_path and after.find_by_tail(mention):
        return None
    return target or before.find_by_tail(mention)


def has_dead_mention(run: Run[Options]) -> bool:
    """Whether a link or a path leads nowhere, so that only a base can say since when."""
    tree = _Tree(run.target)
    for page in pages_holding(run, None):
        for mention in _mentions(page, None):
            is_path = mention.is_link or language_of(mention.path)
            if is_path and not (tree.find(mention, page.path) or tree.find_by_tail(mention)):
                return True
    return False


def _words_for(paths: set[str]) -> set[str]:
    """A mention of any of the paths holds one of these."""
    stems = {re.sub(r"\.mdx?$", "", name_of(path)) for path in paths}
    # A link to a folder leads to the index page inside it.
    stems |= {name_of(folder_of(path)) for path in paths if path.endswith(_PAGE_ENDINGS[3:])}
    stems |= {quote(os.fsencode(stem)) for stem in stems}
    return {next(iter(re.findall(r"\w+", stem)), "") for stem in stems}


def _message(run: Run[Options], mention: _Mention, target: str) -> str:
    verb = "links to" if mention.is_link else "names"
    if target in run.target or under(target, run.target.paths()):
        return f"{verb} `{target}` by a path that is wrong from the document's new place"
    if new_path := run.shared(new_paths).get(target):
        return f"{verb} `{target}`, which this change moves to `{new_path}`"
    return f"{verb} `{target}`, which this change removes"


def _mentions(page: Page, words: set[str] | None) -> Iterator[_Mention]:
    """Those that hold any of the words. None asks for all."""
    for match in _MENTION.finditer(page.source):
        group = match.lastgroup
        if group is None:
            continue
        start, text = match.start(group), match[group].decode()
        is_link = group != "name"
        # In an agent's instructions, "@" includes a file.
        path = re.split("[#?]", text)[0] if is_link else text.rstrip(".*").lstrip("@*")
        if not 0 < len(path) <= _LONGEST_PATH or not (is_link or _may_be_path(path)):
            continue
        if words and words.isdisjoint(["", *re.findall(r"\w+", path)]):
            continue
        region = page.region_at(start)
        # A link in a code block is an example of one.
        if region.kind == "prose" or (region.kind != "ignored" and not is_link):
            start += len(text[: text.index(path)].encode())
            yield _Mention(unquote(path), is_link, start, start + len(path.encode()))


def _may_be_path(word: str) -> bool:
    """A word with no slash or dot, such as "docs", is too often only a word."""
    is_local = not re.search(r"^[/~]|[$*{}]", word)
    return is_local and ("/" in word or "." in word) and bool(word.strip("./"))


def _names_our_file(run: Run[Options], page: Page, mention: _Mention, target: str) -> bool:
    """Unlike a link, a name can mean a file of the reader's, or one that a build makes."""
    if not page.was_left_behind(mention.start):
        return False
    if _is_too_far(mention, page, target) or _comes_and_goes(run, target):
        return False
    if not page.is_maintained:
        return False
    answers = run.shared(_answers)
    key = (mention.path, target)
    if key not in answers:
        answers[key] = not (_is_ignored(run, target) or _is_known_to_code(run, mention.path))
    return answers[key]


def _comes_and_goes(run: Run[Options], target: str) -> bool:
    """Plans and a tool's pages do. So does a folder with no code, such as one for open tasks."""
    if target not in run.base:
        return not any(map(is_code_file, under(target, run.base.paths())))
    return is_prose(target) and (is_history(target) or bool(re.search(TOOL_FOLDER, target)))


def _is_too_far(mention: _Mention, page: Page, target: str) -> bool:
    """Whether a path that only ends like the target's is more likely the reader's own."""
    page_folder = folder_of(page.old_path)
    if target == mention.path or folder_of(target) in lineage(page_folder):
        return False
    if roles.has_role(target, *_NOT_THE_PRODUCT):
        return not target.startswith(f"{page_folder}/")
    if "/" in mention.path.rstrip("/"):
        return False
    if page.source.endswith((b'"', b"'"), 0, mention.start):
        return True  # It is a string in an example.
    is_source = is_prose(target) or is_code_file(target)
    return not is_source or "/." in f"/{target}"  # Every project has a package.json.


def _answers(run: Run[Options]) -> dict[tuple[str, str], bool]:
    """Each takes two git processes, so it is kept for the further mentions of the same file."""
    return {}


def _is_ignored(run: Run[Options], path: str) -> bool:
    """A file that git now ignores has left the repository, but not the disk."""
    command = run.target.repository.start("check-ignore", "--no-index", "-z", "--stdin")
    return bool(command.output(accept=(0, 1, 128), stdin=os.fsencode(f"{path}\0{path}/\0")))


def _is_known_to_code(run: Run[Options], name: str) -> bool:
    """Code that spells out a file's name may well make the file, or look for the user's own."""
    name = name.removeprefix("./").rstrip("/")
    table = table_of(run, run.target)
    quoted = rf"""["'/]{re.escape(name)}["']"""
    for path in table.holders([f'{name}"', f"{name}'"]):
        if is_prose(path) or roles.has_role(path, roles.TEST, *_NOT_THE_PRODUCT):
            continue
        if is_code_file(path) and re.search(quoted, table.text(path)):
            return True
    return False


class _Tree:
    """The files and folders of a snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def paths(self) -> set[str]:
        files = [*self._snapshot.paths(), *self._links]
        folders = {above for folder in set(map(folder_of, files)) for above in lineage(folder)}
        return folders.union(files)

    @cached_property
    def _links(self) -> set[str]:
        return set(links(self._snapshot))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted(self.paths):
            by_name[name_of(path)].append(path)
        return by_name

    def find(self, mention: _Mention, page: str) -> str | None:
        """The file or folder that a mention on the page leads to."""
        is_relative_link = mention.is_link and not mention.path.startswith("/")
        folders = [folder_of(page)] if is_relative_link else lineage(folder_of(page))
        for folder in folders:
            path = posixpath.normpath(posixpath.join(folder, mention.path.lstrip("/")))
            for ending in _PAGE_ENDINGS if mention.is_link else ("",):
                if path + ending in self.paths:
                    return path + ending
            if path == "." or not self._links.isdisjoint(lineage(path)):
                return path  # What is behind a symbolic link or in a submodule is not listed.
        return None

    def find_by_tail(self, mention: _Mention) -> str | None:
        """Outside links, writers leave out the start of a path: "checks/paths.py", "paths.py"."""
        if mention.is_link:
            return None
        tail = posixpath.normpath(mention.path)
        namesakes = self._by_name.get(name_of(tail), ())
        return next((path for path in namesakes if path.endswith(f"/{tail}")), None)
