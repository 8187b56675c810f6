"""Claims about Python. In each table, a row is a claim and whether it is refused."""

import pytest

BOOKING = """\
import functools
from outside import Base as Outside

LIMIT = 3

def book(route, /, day, *, seats=1): ...
def ask(*, topic): ...
def loose(*args, **options): ...

@functools.cache
def cached(route): ...

if LIMIT:
    def twice(one): ...
else:
    def twice(two): ...

def configure():
    global SETTINGS
    SETTINGS = local = {}

class Vessel:
    __slots__ = ("hull",)
    decks: int
    def __init__(self, name, speed=1):
        self.name, self.speed = name, speed
    def sail(self, to): ...
    class Log:
        entries = []

class Ferry(Vessel): ...
class Hybrid(Outside):
    def __init__(self): ...
class Odd(metaclass=type): ...
class Proxy:
    def __getattr__(self, name): ...
class Bag:
    def fill(self, key):
        setattr(self, key, 1)

Ferry.patched = True
"""
CODE = {
    "src/ferry/__init__.py": "from .booking import book as book, Ferry\nfrom .fares import *\n",
    "src/ferry/booking.py": BOOKING,
    "src/ferry/fares.py": "__all__ = ['fare']\ndef fare(): ...\ndef hidden(): ...\n",
    "src/ferry/lazy.py": "def __getattr__(name): ...\n",
    "src/ferry/wrapped.py": "from outside import *\n",
    "src/ferry/made.py": "globals().update(a=1)\n",
    "src/ferry/read.py": "names = locals()\nsetattr(names['a'], '__module__', 'ferry')\n",
    "src/ferry/fast.pyx": "",
    "src/ferry/typed.pyi": "def stub() -> None: ...\n",
    "src/ferry/loop.py": "from ferry.loop import *\nfrom . import loop\nclass A(A): ...\n",
    "src/ferry/plain/inner.py": "from ..booking import ask\n",
    "src/ferry/logs.py": "NAME = 'ferry.access'\n# 'ferry.commented'\n",
}
SPANS = {
    "ferry.book": False,
    "ferry.cancel": True,
    "ferry.cancel()": True,
    "ferry.bookings.book": True,
    "ferry.fare": False,
    "ferry.hidden": True,
    "ferry.fares.hidden": False,
    "ferry.booking.SETTINGS": False,
    "ferry.booking.local": True,
    "ferry.booking.LIMIT.anything": False,
    "ferry.booking.functools.anything": False,
    "ferry.Ferry.sail": False,
    "ferry.Ferry.speed": False,
    "ferry.Ferry.hull": False,
    "ferry.Ferry.decks": False,
    "ferry.Ferry.patched": False,
    "ferry.Ferry.__doc__": False,
    "ferry.Ferry.Log.entries": False,
    "ferry.Ferry.Log.pages": True,
    "ferry.Ferry.sink": True,
    "ferry.booking.Hybrid.anything": False,
    "ferry.booking.Odd.anything": False,
    "ferry.booking.Proxy.anything": False,
    "ferry.booking.Bag.anything": False,
    "ferry.lazy.anything": False,
    "ferry.wrapped.anything": False,
    "ferry.made.anything": False,
    "ferry.read.anything": True,
    "ferry.fast.anything": False,
    "ferry.typed.stub": False,
    "ferry.typed.other": True,
    "ferry.loop.A.anything": False,
    "ferry.loop.B": True,
    "ferry.plain.inner.ask": False,
    "ferry.plain.outer": True,
    "ferry._native.anything": False,
    "ferry.booking._gone": True,
    "ferry.__file__": False,
    "ferry.__version__": True,
    "ferry.toml": False,
    "ferry.config.json": False,
    "ferry.readthedocs.io": False,
    "ferry.access": False,
    "ferry.commented": True,
    "ferry.MyPlugin": False,
    "cancel()": False,
    "boat.cancel()": False,
    "x = ferry.cancel()": False,
    "ferry.cancel() or other()": False,
    "ferry.book()": False,
    "ferry.book(1, 2, 3, 4)": False,
    "ferry.book(route, day, *, seats: int = 1)": False,
    "ferry.book(1, cabin=True)": True,
    "ferry.book(…, cabin=True)": True,
    "ferry.book(route=1)": True,
    "ferry.book(other(cabin=True))": False,
    "ferry.booking.loose(cabin=True)": False,
    "ferry.booking.cached(cabin=True)": False,
    "ferry.booking.twice(cabin=True)": False,
    "ferry.Ferry(name='a')": False,
    "ferry.Ferry(cabin=True)": True,
    "ferry.Ferry.sail(cabin=True)": True,
    "ferry.booking.Hybrid(cabin=True)": False,
}
FENCES = {
    "import ferry.nowhere": True,
    "import\N{NO-BREAK SPACE}ferry.nowhere": True,
    "from ferry import cancel": True,
    "from ferry.nowhere import *": True,
    "from .ferry import cancel": False,
    "from boat import cancel": False,
    "ferry.cancel()": False,
    "import ferry; ferry.cancel()": True,
    "import ferry.booking as b; b.cancel": True,
    "import ferry; 'ferry.cancel()'  # ferry.cancel()": False,
    "import ferry; other.ferry.cancel()": False,
    "import ferry; ferry.Ferry('a').anything()": False,
    "import ferry; ferry.debug = True; ferry.debug": False,
    "import ferry; ferry = make(); ferry.cancel()": False,
    "import ferry; ferry = ferry.cancel()": True,
    "import ferry; [ferry.cancel() for ferry in fleet]": False,
    "import ferry; lambda ferry: ferry.cancel()": False,
    "import ferry; a, ferry = pair; ferry.cancel()": False,
    "import ferry; import boat as ferry; ferry.cancel()": False,
    "from ferry import book; book(1, 2, seats=3)": False,
    "from ferry import book as b; b(1)": True,
    "from ferry import book; book(1, 2, 3)": True,
    "from ferry import book; book(1, 2, day=3)": True,
    "from ferry import book; book(...)": False,
    "from ferry import book; book(1, seats=2, ...)": False,
    "from ferry import book; book(*trip)": False,
    "from ferry import book; book(**trip)": False,
    "from ferry import book; book(*trip, cabin=1)": True,
    "from ferry import book; ...; book()": False,
    "from ferry import book; book()  # ...": False,
    "from ferry.booking import ask; ask()": True,
    "from ferry import Ferry; Ferry()": True,
    "from ferry import Ferry; Ferry.sail('x')": False,
    ">>> from ferry import book; book(1)": True,
}


@pytest.mark.parametrize(
    ("table", "form"), [(SPANS, "`{}`\n\n\n\n"), (FENCES, "```python\n{}\n```\n\n")]
)
def test_claims(repo, table, form):
    repo.commit(CODE)
    repo.stage({"README.md": "".join(map(form.format, table))})
    refused = {(int(place.split(":")[1]) - 1) // 4 for place in repo.refused("doc-symbols")}
    assert {claim: row in refused for row, claim in enumerate(table)} == table


def test_without_compiled_code_a_private_name_is_known(repo):
    repo.stage({"ferry/__init__.py": "", "README.md": "`ferry._version`\n`ferry._helper`\n"})
    assert repo.refused("doc-symbols") == ["README.md:2"]


def test_a_missing_import_is_reported_once(repo):
    fence = "from ferry.gone import a, b\nfrom ferry import lost\na(lost.part, lost())\n"
    repo.stage({**CODE, "README.md": f"```python\n{fence}```\n"})
    assert repo.refused("doc-symbols") == ["README.md:2", "README.md:3"]


def test_session_output_is_not_code(repo):
    session = ">>> from ferry import (\n...     book,\n...     gone,\n... )\nimport ferry.x\n"
    repo.stage({**CODE, "README.md": f"```pycon\n{session}```\n"})
    assert repo.refused("doc-symbols") == ["README.md:4"]


@pytest.mark.parametrize(
    "root", ["", "src/", "lib/", "hooks/", "src/python/", "packages/boats/src/"]
)
def test_source_roots(repo, root):
    repo.stage({f"{root}ferry/__init__.py": "a = 1\n", "README.md": "`ferry.a`\n\n`ferry.gone`\n"})
    assert repo.refused("doc-symbols") == ["README.md:3"]


@pytest.mark.parametrize("root", ["tests/", "examples/", "vendor/", "ferry/data/"])
def test_other_code_is_no_top_level_package(repo, root):
    files = {"ferry/__init__.py": "", f"{root}app/__init__.py": "", "README.md": "`app.gone`\n"}
    repo.stage(files)
    assert repo.refused("doc-symbols") == []


@pytest.mark.parametrize("root", ["", "src/"])
def test_a_namespace_is_open_but_its_modules_are_not(repo, root):
    claims = "`acme.billing`\n\n`acme.boats.sail`\n\n`acme.boats.sink`\n"
    repo.stage({f"{root}acme/boats/__init__.py": "def sail(): ...\n", "README.md": claims})
    assert repo.refused("doc-symbols") == ["README.md:5"]


def test_an_instance_named_like_its_package(repo):
    code = {"app/__init__.py": "", "app/main.py": "app = FastAPI()\n"}
    repo.stage({**code, "README.md": "`app.mount()`\n\n`app.main.gone`\n"})
    assert repo.refused("doc-symbols") == ["README.md:3"]


@pytest.mark.parametrize(
    "newer",
    [
        "type Pair[T] = tuple[\n    T, T\n]",
        "class Box[T: (int, str) = int, *Ts = *tuple[int], **P = [int]](object): ...",
        "def first[\n    T = int,\n](items: list[T]) -> T: ...",
        'x = f"{row["key"]!r:>{width}} {"\\n".join(rows)}"',
        'x = f"{\n    1\n}"',
        'x = t"{name}"',
        "try: ...\nexcept OSError, ValueError:\n    ...",
    ],
)
def test_newer_syntax_parses(repo, newer):
    repo.stage({"ferry/__init__.py": f"{newer}\ndef book(): ...\n", "README.md": "`ferry.gone`\n"})
    assert repo.refused("doc-symbols") == ["README.md:1"]
    line = newer.count("\n") + 2
    assert repo.pawl("lookup", "ferry.book").out == f"ferry/__init__.py:{line}: def book()\n"


def test_setattr_on_a_class_leaves_only_that_class_open(repo):
    code = "class Boat: ...\nfor name in 'ab':\n    setattr(Boat, name, 1)\n"
    repo.stage({"ferry/__init__.py": code, "README.md": "`ferry.Boat.sail`\n\n`ferry.Ship`\n"})
    assert repo.refused("doc-symbols") == ["README.md:3"]
