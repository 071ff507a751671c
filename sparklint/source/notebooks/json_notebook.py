"""Jupyter, Synapse and Zeppelin notebooks: read with `json`, and edited without dumping again."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sparklint.source.model import Cell, Language, SourceError, with_plain_line_ends
from sparklint.source.notebooks import zeppelin
from sparklint.source.notebooks.magics import cell_language, language_named

_DECODER = json.JSONDecoder()
_LEFT_OUT = re.compile(r"(?i)skip|remove[-_]cell|(?<![a-z])(?:dev|debug|local|manual)(?![a-z])")
_PUNCTUATION = re.compile(r"[\s,:]*")
_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.DOTALL)


def cells(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"the notebook is not valid JSON ({error})") from None
    try:
        if "paragraphs" in notebook:
            return list(zeppelin.cells(notebook))
        return list(_code_cells(notebook if "cells" in notebook else notebook["properties"]))
    except (AttributeError, KeyError, TypeError):
        raise SourceError(
            "this is not a notebook in format 4 or a Zeppelin note; save it again"
        ) from None


def _code_cells(notebook: dict[str, Any]) -> Iterator[Cell]:
    default = _notebook_language(notebook.get("metadata") or {})
    has_sparkmagic = False
    for number, cell in enumerate(notebook["cells"], 1):
        if cell.get("cell_type") != "code":
            continue
        source = "".join(cell.get("source") or "")
        metadata = cell.get("metadata") or {}
        own = (metadata.get("vscode") or {}).get("languageId")
        code = with_plain_line_ends(source)
        has_sparkmagic = has_sparkmagic or "sparkmagic" in code
        if language := cell_language(code, language_named(own) if own else default, has_sparkmagic):
            tags = metadata.get("tags") or ()
            is_frozen = bool((metadata.get("run_control") or {}).get("frozen"))
            yield Cell(
                language,
                code,
                source,
                number=number,
                holds_parameters="parameters" in tags or "injected-parameters" in tags,
                may_not_run=is_frozen or any(_LEFT_OUT.search(str(each)) for each in tags),
            )


def other_parts(text: str) -> tuple[list[str], dict[str, Any]]:
    """Of a notebook that `cells` takes: the code cells that it leaves out, and the metadata."""
    taken = {cell.number for cell in cells(text)}
    notebook = json.loads(text)
    if "paragraphs" in notebook:
        return zeppelin.other_paragraphs(notebook), {}
    notebook = notebook if "cells" in notebook else notebook["properties"]
    return [
        with_plain_line_ends("".join(cell.get("source") or ""))
        for number, cell in enumerate(notebook.pop("cells"), 1)
        if cell.get("cell_type") == "code" and number not in taken
    ], notebook


def _notebook_language(metadata: dict[str, Any]) -> Language | None:
    name = (
        (metadata.get("application/vnd.databricks.v1+notebook") or {}).get("language")
        or (metadata.get("language_info") or {}).get("name")
        or (metadata.get("kernelspec") or {}).get("language")
        or "python"
    )
    return "python" if "python" in name.lower() else language_named(name)


def source_spans(text: str) -> dict[int, tuple[int, int]]:
    """Where each cell's `source` value stands in the file, by cell number."""
    members = _members(text, text.index("{"))
    listed, key = ("paragraphs", "text") if "paragraphs" in members else ("cells", "source")
    if listed not in members:
        members = _members(text, members["properties"][0])
    found = (_members(text, start) for start, _ in _values(text, members[listed][0]))
    return {number: cell[key] for number, cell in enumerate(found, 1) if key in cell}


def _values(text: str, opening: int) -> Iterator[tuple[int, int]]:
    position = opening + 1
    while True:
        gap = _PUNCTUATION.match(text, position)
        assert gap
        if text[gap.end()] in "]}":
            return
        position = _DECODER.raw_decode(text, gap.end())[1]
        yield gap.end(), position


def _members(text: str, opening: int) -> dict[str, tuple[int, int]]:
    spans = list(_values(text, opening))
    keys = (json.loads(text[start:end]) for start, end in spans[::2])
    return dict(zip(keys, spans[1::2], strict=True))


def edited_source(stored: str, edits: Sequence[tuple[int, int, str]], ascii_only: bool) -> str:
    """Apply edits to a `source` value as stored. Untouched characters keep their escapes."""
    is_list = stored.startswith("[")
    strings = list(_values(stored, 0)) if is_list else [(0, len(stored))]
    characters: list[str] = []
    ends_string: list[bool] = []
    for start, end in strings:
        found = _CHARACTER.findall(stored, start + 1, end - 1)
        characters += found
        ends_string += [number == len(found) for number in range(1, len(found) + 1)]
    if characters and characters[-1] != "\\n":
        ends_string[-1] = False  # Text that is added to the last line stays on it.
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        characters[start:end] = [json.dumps(c, ensure_ascii=ascii_only)[1:-1] for c in replacement]
        ends_string[start:end] = [c == "\n" for c in replacement]
    if not is_list:
        return '"' + "".join(characters) + '"'
    opening, closing = stored[: strings[0][0]], stored[strings[-1][1] :]
    between = stored[strings[0][1] : strings[1][0]] if len(strings) > 1 else "," + opening[1:]
    lines = [""]
    for character, ends in zip(characters, ends_string, strict=True):
        lines[-1] += character
        if ends:
            lines.append("")
    if not lines[-1] and stored[slice(*strings[-1])] != '""':
        lines.pop()
    return opening + between.join(f'"{line}"' for line in lines) + closing
