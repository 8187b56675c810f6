"""The settings that one section of a file, or one command, gives one tool."""

from __future__ import annotations

from typing import Any, NamedTuple

from pawl.text.config import Value

# A layer's role. For a file on one of its tool's ladders, it is that ladder's number.
EXTRA = "a gate of its own"
NAMED = "read when a command names it"
COMMAND = "a command"
FAULT = "a file that cannot be parsed"


class Layer(NamedTuple):
    tool: str
    path: str
    role: str
    #: A file's project, or where a command runs from where its file does.
    directory: str = ""
    settings: tuple[Value, ...] = ()
    #: Its place on its ladder. The lowest hides the rest.
    rung: int = 0
    #: A command without the flags that became settings; a variable's name; a fault's cause.
    words: tuple[str, ...] = ()

    def placeless(self) -> Layer:
        """What it says, without where."""
        settings = (Value(one.keys, one.plain, "", 0, one.is_written) for one in self.settings)
        return self._replace(settings=tuple(settings))

    def packed(self) -> tuple[Any, ...]:
        """Plain tuples, which is all that the cache can hold."""
        return (*self[:4], tuple(map(tuple, self.settings)), *self[5:])

    @classmethod
    def unpacked(cls, packed: tuple[Any, ...]) -> Layer:
        return cls(*packed)._replace(settings=tuple(Value(*setting) for setting in packed[4]))
