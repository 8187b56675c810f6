"""XML, by expat. No DTD is fetched, and a file that declares entities is not read."""

from __future__ import annotations

from xml.parsers import expat

from pawl.text.config import ConfigFile, Keys, Malformed


def safe_parser(encoding: str | None = None) -> expat.XMLParserType:
    def refuse(*declaration: object) -> None:
        raise expat.ExpatError("it declares an entity")

    parser = expat.ParserCreate(encoding)
    parser.EntityDeclHandler = refuse
    return parser


def read(document: ConfigFile) -> None:
    parser = safe_parser("utf-8")
    keys: Keys = ()
    pieces: list[tuple[int, str]] = []

    def start(name: str, attributes: object) -> None:
        nonlocal keys
        keys += (name.rpartition(":")[2], f"#{parser.CurrentByteIndex}")
        document.step(len(keys) // 2)
        pieces.clear()

    def end(name: str) -> None:
        nonlocal keys
        if pieces:
            offset = document.offset(pieces[0][0])
            text = "".join(piece for _, piece in pieces).rstrip()
            document.add(keys, offset, offset + len(text), text)
        keys = keys[:-2]
        pieces.clear()

    def characters(data: str) -> None:
        if pieces or data.strip():
            pieces.append((parser.CurrentByteIndex, data))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(document.source, True)
    except expat.ExpatError as error:
        raise Malformed(f"it is not valid XML: {error}") from error
