"""Which parts of a task file nobody will act on: ticked items, and tasks whose status is done."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from pawl.checks.banned_phrases.prose import Field
from pawl.text import markdown
from pawl.text.languages import is_code_file
from pawl.text.lines import plain_words
from pawl.text.markdown import Block, ListItem
from pawl.text.paths import name_of

_DONE_WORDS = (
    *("done", "complete", "completed", "implemented", "finished", "closed", "resolved", "shipped"),
    *("merged", "canceled", "cancelled", "abandoned", "superseded", "archived", "obsolete"),
    *("rejected", "wontfix", "won't do", "won’t do", "won't fix"),
)
_DONE_WORD = f"(?:{'|'.join(_DONE_WORDS)})"
_TICK = r"(?:[✅✔✓☑]\ufe0f?|\[x\])"
# The value of a status. "Done | Blocked", "done when it ships" and "completed 3 of 9" are not.
_DONE = rf"(?i)\W*{_DONE_WORD}\b(?!\s*(?:[|/:]|(?:when|once|if)\b|\d+ ?(?:/|of|%)))|\s*{_TICK}\s*$"
_STATUS = r"(?:(?:current|overall|task|story|plan|implementation) )?status"
_DONE_STATE = rf"state(?=\W{{1,4}}{_DONE_WORD})"  # Any other state may be the product's.
# It starts a line, or follows another field: "Owner: Kim | Status: done".
_STATUS_LINE = rf"(?im)(?:^|[|·•])[^\w\n|·•]{{0,20}}(?:{_STATUS}|{_DONE_STATE}) ?[:=](.*)"
# A heading or an item that says it is done: "✅ Step", "Step [done]", "Step - DONE", "~~Step~~".
_MARKED_DONE = (
    rf"(?i)^(?:{_TICK}|~~.*~~$|{_DONE_WORD}(?::| tasks$| work$| items$|$))"
    rf"|(?:{_TICK}|[\[(]{_DONE_WORD}[\])]|(?:{_TICK}|\s[-–—]) ?{_DONE_WORD})$"
)
_LINE_MARKER = r"\s*(?:[-*+#]+|\d+[.)])\s*"
# With fewer, a ticked box is more likely a precondition than the whole of the work.
_BOXES_IN_A_FINISHED_LIST = 3
_PRECONDITIONS = r"\b(?:check|gates?|pre ?(?:req|cond|flight)\w*|dependencies|ready|already)\b"
_FILES_IN_A_FINISHED_PLAN = 2
# A file with none of these, and no done word at the end of a phrase, has no finished part.
_CLUES = (b"status", b"[x]", b"won")
# What strikes out, and the middle byte of each tick. A single byte is the quickest to find.
_MARKS = b"~" + bytes(tick.encode()[1] for tick in "✅✔✓☑")
_DONE_ENDINGS = (rb"ed(?<!needed)", rb"done", rb"lete")
_END_OF_PHRASE = rb"(?![a-z])(?! +(?!tasks|work|items)[^\W_])"


class _Section:
    """A heading and what is under it, or the whole file."""

    def __init__(self, start: int, end: int, level: int, title: str) -> None:
        self.start = start
        self.end = end
        self.level = level
        self.title = title
        #: For each status that it gives, whether that is done.
        self.statuses: list[bool] = []
        #: For each checkbox in it or in its subsections, whether that is ticked.
        self.boxes: list[bool] = []


class Progress:
    """How far the work in a file has got, at each offset."""

    def __init__(self, source: bytes, fields: Sequence[Field], skipped: Collection[str]) -> None:
        self._source = source
        self._skipped = set(map(_title_key, skipped))
        self._is_finished = bytearray(len(source))
        self._is_all_ticked = bytearray(len(source))
        self._open_sections = [_Section(0, len(source), 0, "")]
        self._sections = list(self._open_sections)
        self._finished_spans: list[tuple[int, int]] = []
        self._read_front_matter(fields)
        if self._has_clue():
            self._read_body(markdown.blocks(source))
        self._conclude()

    def is_finished(self, offset: int) -> bool:
        return bool(self._is_finished[offset])

    def is_all_ticked(self, offset: int) -> bool:
        """Whether it is in a section, or a file, that has checkboxes and none of them open."""
        return bool(self._is_all_ticked[offset])

    def _has_clue(self) -> bool:
        """A prefilter. Plain searches are several times as fast as one pattern for them all."""
        text = self._source.lower()
        if any(mark in text for mark in (*_MARKS, *_CLUES)):
            return True
        if any(re.search(ending + _END_OF_PHRASE, text) for ending in _DONE_ENDINGS):
            return True
        for title in self._skipped:
            if not title.isascii() or all(word.encode() in text for word in title.split()):
                return True
        return False

    def _read_front_matter(self, fields: Sequence[Field]) -> None:
        """A status speaks for the mapping that holds it: the file, or one of Cursor's todos."""
        statuses = {}
        for field in fields:
            value = "".join(piece.text for piece in field.pieces)
            if field.key.lower() in ("status", "state"):
                statuses[field.parent] = _is_done(value)
            elif field.key.lower() in ("done", "completed") and value.lower() == "true":
                statuses.setdefault(field.parent, True)
        for field in fields:
            depths = range(1, len(field.parent) + 1)
            if field.pieces and any(statuses.get(field.parent[:depth]) for depth in depths):
                self._finished_spans.append((field.pieces[0].start, field.pieces[-1].end))
        whole_file = self._sections[0]
        if () in statuses:
            whole_file.statuses.append(statuses.pop(()))
        whole_file.boxes += statuses.values()

    def _read_body(self, blocks: Iterable[Block]) -> None:
        row: list[Block] = []
        last_item_start = -1
        for block in blocks:
            if row and block.column == 0:
                self._read_row(row)
                row = []
            if block.item and block.item.start > last_item_start:
                last_item_start = block.item.start
                self._read_item(block.item)
            if block.kind == "cell":
                row.append(block)
            elif block.kind == "heading":
                self._read_heading(block)
            elif block.kind == "paragraph":
                self._read_paragraph(block)
        if row:
            self._read_row(row)

    def _read_item(self, item: ListItem) -> None:
        """Nested items come later, so an open box inside a ticked item stays open."""
        line = self._line_at(item.start)
        is_open = bool(re.match(r"\[[ ~/-]?\](?!\()", line))
        # What had to hold before the work began says nothing of the work.
        titles = " ".join(section.title for section in self._open_sections if section.level > 1)
        if is_open or (line.lower().startswith("[x]") and not re.search(_PRECONDITIONS, titles)):
            for section in self._open_sections:
                section.boxes.append(not is_open)
        if is_open or re.search(_MARKED_DONE, line):
            _fill(self._is_finished, item.start, item.end, not is_open)

    def _read_heading(self, heading: Block) -> None:
        while self._open_sections[-1].level >= heading.level:
            self._open_sections.pop().end = heading.start
        if status := re.match(_STATUS_LINE, heading.text):  # Task Master writes "# Status: done".
            self._open_sections[-1].statuses.append(_is_done(status[1]))
            return
        title = _title_key(heading.text)
        section = _Section(heading.start, len(self._source), heading.level, title)
        if re.search(_MARKED_DONE, self._line_at(heading.start)):
            section.statuses.append(True)
        self._open_sections.append(section)
        self._sections.append(section)

    def _read_paragraph(self, paragraph: Block) -> None:
        section = self._open_sections[-1]
        if re.fullmatch(_STATUS, section.title):  # BMAD writes "## Status", then "Done".
            status = re.match(_STATUS_LINE, paragraph.text)
            self._add_status(status[1] if status else paragraph.text)
            section.title = ""  # Further paragraphs are remarks.
            return
        for status in re.finditer(_STATUS_LINE, paragraph.text):
            item = paragraph.item
            if item and re.match(_STATUS_LINE, self._line_at(item.start)):
                item = item.parent  # The item is only the status, of whatever holds it.
            if item is None:
                self._add_status(status[1])
            elif _is_done(status[1]):
                self._finished_spans.append((item.start, item.end))

    def _read_row(self, cells: Sequence[Block]) -> None:
        if len(cells) == 2 and plain_words(cells[0].text) == "status":
            self._add_status(cells[1].text)
        elif any(re.fullmatch(rf"(?i)\W*{_DONE_WORD}\W*|{_TICK}", cell.text) for cell in cells):
            self._finished_spans.append((cells[0].start, cells[-1].end))

    def _add_status(self, value: str) -> None:
        section = self._open_sections[-1]
        if re.fullmatch(f"{_STATUS}|metadata", section.title):
            section = self._open_sections[-2]
        section.statuses.append(_is_done(value))

    def _conclude(self) -> None:
        for section in self._sections:
            is_done = section.statuses and all(section.statuses)
            if is_done or section.title in self._skipped:
                self._finished_spans.append((section.start, section.end))
            if len(section.boxes) >= _BOXES_IN_A_FINISHED_LIST and all(section.boxes):
                _fill(self._is_all_ticked, section.start, section.end, True)
        for start, end in set(self._finished_spans):
            _fill(self._is_finished, start, end, True)

    def _line_at(self, start: int) -> str:
        """The first line of an item or a heading, without its marker or emphasis."""
        line = self._source[start : start + 2000].lstrip().partition(b"\n")[0]
        text = line.decode(errors="ignore")
        return re.sub(f"^{_LINE_MARKER}|[*_]", "", text).strip()


def is_carried_out(source: bytes, changed: Collection[str]) -> bool:
    """Whether a plan lands with most of the code that it names, as in a squash merge."""
    written = _code_files(map(name_of, changed))
    if len(written) < _FILES_IN_A_FINISHED_PLAN:
        return False
    named = _code_files(re.findall(r"(?<![\w.-])[\w.-]*\w", source.decode()))
    return len(named & written) >= max(_FILES_IN_A_FINISHED_PLAN, len(named) / 2)


def _code_files(names: Iterable[str]) -> set[str]:
    return set(filter(is_code_file, set(names)))


def _is_done(status: str) -> bool:
    without_emoji = re.sub(r"^\s*:\w+:", "", status)
    return bool(re.match(_DONE, without_emoji))


def _title_key(title: str) -> str:
    """A heading without its number, its decoration or its letter case."""
    return plain_words(title).lstrip("0123456789 ")


def _fill(flags: bytearray, start: int, end: int, value: bool) -> None:
    flags[start:end] = bytes([value]) * (end - start)
