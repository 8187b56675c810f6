import pytest

from pawl.text import go

IMPORTS = {
    'import "fmt"': [("fmt", "")],
    'import f "fmt"; import . `os`': [("fmt", "f"), ("os", ".")],
    'import (\n\t"a/b" // Not "c" (yet).\n\t/* "d" */ _ "e"\n)\nimport"f"': [
        ("a/b", ""),
        ("e", "_"),
        ("f", ""),
    ],
    '// import "a"\nimport ()\n\nvar s = `\nimport "b"`': [],
    'import (\n\t"unclosed"': [("unclosed", "")],
}


@pytest.mark.parametrize(("source", "expected"), IMPORTS.items())
def test_imports(source, expected):
    text = f"// Licence.\npackage shop\n\n{source}\n"
    assert [(one.path, one.alias) for one in go.imports(text)] == expected
