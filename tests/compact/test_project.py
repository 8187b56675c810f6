import pytest

from pawl.compact.project import ProjectFiles
from pawl.git.repository import Repository
from support import Repo

FILES = {
    ".gitignore": "dist/\n.venv/\n",
    "main.py": "own",
    "index.js": "",
    "shop/cart.py": "",
    "json/decoder.py": "",
    "backend/api/views.py": "",
    "backend/main.py": "",
    "backend/pyproject.toml": "",
    "src/ferry/core.py": "own",
    "a/package.json": '{"name": "@shop/a"}',
    "b/package.json": "not JSON",
    "a/src/util.js": "",
    "b/src/util.js": "",
    "go.mod": "module example.com/shop\n",
    "root_test.go": "",
    "cmd/shop/root_test.go": "",
    "internal/http/server.go": "",
    "tools/go.mod": "module gadgets\n",
    "tools/root_test.go": "",
    "app/src/main/java/com/example/Main.java": "",
}
UNTRACKED = ("new file.py", "dist/index.js", ".venv/bin/main.py", "node_modules/x/index.js")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("project") / "repo")
    repo.commit(FILES)
    repo.write(dict.fromkeys(UNTRACKED, ""))
    return repo.root


@pytest.mark.parametrize(
    ("printed", "own"),
    [
        ("ROOT/shop/cart.py", "shop/cart.py"),
        ("./shop/../main.py", "main.py"),
        ("file://ROOT/new%20file.py", "new file.py"),
        ("ROOT/dist/index.js", None),
        ("dist/index.js", None),
        ("ROOT/.venv/bin/main.py", None),
        ("ROOT/node_modules/x/index.js", None),
        ("pydantic/main.py", None),
        ("api/views.py", "backend/api/views.py"),
        ("src/util.js", None),
        ("/app/api/views.py", "backend/api/views.py"),
        ("/app/views.py", None),
        ("/ci/backend/main.py", "backend/main.py"),
        ("D:\\a\\shop\\shop\\cart.py", "shop/cart.py"),
        ("/ci/.venv/lib/python3.12/site-packages/shop/cart.py", "shop/cart.py"),
        ("ROOT/.tox/py/lib/python3.12/site-packages/ferry/core.py", "src/ferry/core.py"),
        ("/ci/site-packages/api/views.py", "backend/api/views.py"),
        ("/ci/site-packages/cart.py", None),
        ("/ci/site-packages/pydantic/main.py", None),
        ("/ci/node_modules/.pnpm/x/node_modules/@shop/a/src/util.js", "a/src/util.js"),
        ("/ci/node_modules/@other/a/src/util.js", None),
        ("/opt/python/lib/python3.9/json/decoder.py", None),
        ("C:\\Python312\\Lib\\json\\decoder.py", None),
        ("/usr/local/go/src/net/http/server.go", None),
        ("/home/ci/go/pkg/mod/example.com/web@v1.2.0/internal/http/server.go", None),
        ("/home/ci/go/src/example.com/shop/internal/http/server.go", "internal/http/server.go"),
        ("/example.com/shop/root_test.go", "root_test.go"),
        ("/example.com/shop/cmd/shop/root_test.go", "cmd/shop/root_test.go"),
        ("gadgets/root_test.go", "tools/root_test.go"),
        ("com/example/Main.java", "app/src/main/java/com/example/Main.java"),
        ("org/tool/Main.java", None),
    ],
)
def test_own_code(printed, own, root):
    assert ProjectFiles(Repository(str(root))).own(printed.replace("ROOT", root.as_posix())) == own


def test_a_relative_path_starts_at_the_current_folder(root):
    assert ProjectFiles(Repository(str(root / "backend"))).own("main.py") == "backend/main.py"
    assert ProjectFiles(Repository(str(root / "b"))).own("/app/src/util.js") == "b/src/util.js"


@pytest.mark.parametrize(("content", "own"), [("own", "main.py"), ("another program", None)])
def test_a_namesake_on_this_machine_is_own_only_as_a_copy(content, own, root, tmp_path):
    (tmp_path / "main.py").write_text(content)
    assert ProjectFiles(Repository(str(root))).own(str(tmp_path / "main.py")) == own


def test_without_git_hidden_and_installed_folders_are_not_own(root, monkeypatch):
    monkeypatch.chdir(root)
    project = ProjectFiles(None)
    assert project.own(str(root / "shop/cart.py")) == "shop/cart.py"
    assert project.own(str(root / ".venv/bin/main.py")) is None


@pytest.mark.parametrize(("content", "own"), [("own", "src/ferry/core.py"), ("stale", None)])
def test_an_installed_copy_that_differs_is_not_own(content, own, root, tmp_path):
    copy = tmp_path / "site-packages/ferry/core.py"
    copy.parent.mkdir(parents=True)
    copy.write_text(content)
    assert ProjectFiles(Repository(str(root))).own(str(copy)) == own
