"""What runs a script whose name does not say."""

from io import BytesIO


def interpreter_tags(script: bytes) -> set[str]:
    """What `identify` calls the program on its #! line, such as "shell" and "bash"."""
    if not script.startswith(b"#!"):
        return set()
    from identify import identify

    command = identify.parse_shebang(BytesIO(script))
    return identify.tags_from_interpreter(command[0]) if command else set()
