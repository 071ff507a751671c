"""A source file as cells of code, whatever format it is stored in."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

LINE_END = re.compile(r"\r\n|\r|\n")

Language = Literal["python", "sql"]
Kind = Literal["script", "text-notebook", "json-notebook"]


class SourceError(Exception):
    """The file cannot be read as code. The message is the cause."""


@dataclass(frozen=True, eq=False)
class Cell:
    """A run of lines in one language. A plain script is one cell."""

    language: Language
    text: str
    """The code, with `\\n` line ends and without the margin."""
    container: str
    """What lines are counted in: the file's text, or the source of a JSON notebook's cell."""
    first_line: int = 1
    number: int | None = None
    """Among all cells of a JSON notebook, from 1."""
    margin: str = ""
    """What stands before each line in the container, such as `# MAGIC `."""
    holds_parameters: bool = False
    may_not_run: bool = False
    """It is frozen, disabled, or tagged for runners to leave out."""

    @cached_property
    def _container_lines(self) -> list[tuple[int, int]]:
        breaks = list(LINE_END.finditer(self.container))
        starts = [0, *(found.end() for found in breaks)]
        ends = [*(found.start() for found in breaks), len(self.container)]
        return list(zip(starts, ends, strict=True))

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)

    def line_text(self, offset: int) -> str:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        return self.text[start : end if end >= 0 else None]

    def column_at(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset) + len(self.margin)

    def container_offset(self, offset: int) -> int:
        # A margin only ever shortens a line from the left, so count from the line's end.
        line_end = self.text.find("\n", offset)
        remaining = (line_end if line_end >= 0 else len(self.text)) - offset
        return self._container_lines[self.line_at(offset) - 1][1] - remaining


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    kind: Kind
    raw: bytes
    encoding: str
    text: str
    cells: tuple[Cell, ...]


def with_plain_line_ends(text: str) -> str:
    return LINE_END.sub("\n", text) if "\r" in text else text
