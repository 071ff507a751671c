"""Zeppelin notes: paragraphs, each in the language of its interpreter."""

import re
from collections.abc import Iterator
from typing import Any

from sparklint.source.model import Cell, Language, with_plain_line_ends
from sparklint.source.notebooks.magics import is_prose

_INTERPRETER = re.compile(r"\s*%([\w.-]+)(?:\([^)\n]*\))?[ \t]*\n?")
_PYSPARK = re.compile(r"(?:[\w-]+\.)?i?pyspark3?")
_PYTHON = re.compile(r"i?python3?(?:\.ipython)?")
_SQL = re.compile(r"(?:(?:spark|livy)[\w-]*\.)?sql")


def cells(note: dict[str, Any]) -> Iterator[Cell]:
    has_pyspark = any(_PYSPARK.fullmatch(_interpreter(each, note)) for each in note["paragraphs"])
    for number, paragraph in enumerate(note["paragraphs"], 1):
        stored, name = paragraph.get("text") or "", _interpreter(paragraph, note)
        text = with_plain_line_ends(stored)
        # Beside PySpark, `%python` is another process, whose names mean nothing to the reads.
        is_python = _PYTHON.fullmatch(name) and (not has_pyspark or "spark" in text)
        if is_python or _PYSPARK.fullmatch(name) or _SQL.fullmatch(name):
            language: Language = "sql" if _SQL.fullmatch(name) else "python"
            start = opening.end() if (opening := _INTERPRETER.match(text)) else 0
            line = text.count("\n", 0, start) + 1
            is_off = (paragraph.get("config") or {}).get("enabled") is False
            yield Cell(language, text[start:], stored, line, number, may_not_run=is_off)


def other_paragraphs(note: dict[str, Any]) -> list[str]:
    """Such as `%spark.conf` or Scala."""
    taken = {cell.number for cell in cells(note)}
    left = (each for number, each in enumerate(note["paragraphs"], 1) if number not in taken)
    texts = (with_plain_line_ends(each.get("text") or "") for each in left)
    return [text for text in texts if not is_prose(text)]


def _interpreter(paragraph: dict[str, Any], note: dict[str, Any]) -> str:
    if opening := _INTERPRETER.match(paragraph.get("text") or ""):
        return opening[1].lower()
    # The default is set on the server. The editor's mode shows what it was.
    config = paragraph.get("config") or {}
    mode = (config.get("editorSetting") or {}).get("language") or config.get("editorMode") or ""
    group = str(note.get("defaultInterpreterGroup") or "spark")
    if group.startswith(("spark", "livy")):
        return {"python": "pyspark", "sql": "sql"}.get(mode.rpartition("/")[2], group)
    return group
