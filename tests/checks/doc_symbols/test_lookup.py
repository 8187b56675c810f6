from support import Repo

CODE = {
    "ferry/__init__.py": "from .booking import Ferry, book\n",
    "ferry/booking.py": (
        "def book(route: str, *, seats=1) -> int: ...\n"
        "class Ferry:\n"
        "    def __init__(self, name): ...\n"
    ),
    "ferry/lazy.py": "def __getattr__(name): ...\n",
    "ferry/api.py": "import os\nfrom .booking import book\n__all__ = ['book']\n",
    "ferry/broken.py": "def (\n",
    "go.mod": "module example.com/shop\n",
    "dbread/reader.go": (
        "package dbread\n"
        "type Reader struct{}\n"
        "func (r *Reader) Close() error { return nil }\n"
        "type Buffered struct{ Reader }\n"
    ),
}
BOOK = "ferry/booking.py:1: def book(route: str, *, seats=1) -> int\n"
UNDETERMINED = "could not determine, do not infer"
ANSWERS = [
    ("ferry.book", 0, BOOK),
    ("`ferry.book()`", 0, BOOK),
    ("book", 0, BOOK),
    ("ferry.Ferry", 0, "class Ferry\nferry/booking.py:3: def __init__(self, name)\n"),
    ("ferry.booking", 0, "ferry/booking.py:1: module ferry.booking\n"),
    ("dbread", 0, "package dbread"),
    ("example.com/shop/dbread.Reader", 0, "dbread/reader.go:2: type Reader struct{}\n"),
    ("dbread.Reader.Close", 0, "dbread/reader.go:3: func (r *Reader) Close() error\n"),
    ("ferry.bok", 1, "ferry.bok does not exist; nearest: ferry.book,"),
    ("ferry.my_booking", 1, "does not exist"),
    ("ferry.api.o", 1, "nearest: ferry.api.book\n"),
    ("dbread.Raeder", 1, "does not exist; nearest: dbread.Reader,"),
    ("dbread.Reader.Shut", 1, "does not exist; nearest: dbread.Reader.Close"),
    ("dbread.Buffered.Close", 2, UNDETERMINED),
    ("ferry.lazy.anything", 2, f"{UNDETERMINED}: ferry.lazy defines __getattr__"),
    ("ferry.broken.anything", 2, f"{UNDETERMINED}: ferry/broken.py does not parse"),
    ("json.loads", 2, UNDETERMINED),
    ("cancel", 2, UNDETERMINED),
    ("", 2, UNDETERMINED),
    ("\x1b[2J", 2, "\\x1b[2J"),
]


def test_answers(repo):
    repo.write(CODE)
    for name, code, text in ANSWERS:
        result = repo.pawl("lookup", name, cwd="ferry")
        assert (result.code, text in result.out) == (code, True), (name, result.text)


def test_outside_a_repository(tmp_path):
    result = Repo(tmp_path, init=False).pawl("lookup", "ferry.book")
    assert result.code == 2
    assert UNDETERMINED in result.out
