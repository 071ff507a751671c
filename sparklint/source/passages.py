"""Everything that a project's files say outside comments, whatever language they are in."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sparklint.discovery import NEVER_WALKED, SUFFIXES
from sparklint.source.masking import comments
from sparklint.source.model import Cell, SourceError, with_plain_line_ends
from sparklint.source.module import Module
from sparklint.source.notebooks.other_code import other_code
from sparklint.source.project import Project

_LARGEST = 10**7
_LARGEST_SCRIPT = 10**5
_SCRIPTS = ("", ".sh", ".bash", ".ksh", ".bat", ".cmd", ".ps1", ".mk", ".yml", ".yaml")
_MOST_OF_A_KIND = 500
"""More JSON, XML or bare files than this in one folder are data."""
_MAY_BE_DATA = ("", ".json", ".xml", ".txt")
_NEVER_SETTINGS = """.md .markdown .rst .adoc .html .htm .log .out .csv .tsv .psv .dat .jsonl
    .ndjson .parquet .avro .orc .crc .db .sqlite .gz .bz2 .zip .zst .snappy .tar .tgz .jar .class
    .whl .egg .pyc .so .png .jpg .jpeg .gif .svg .pdf .xls .xlsx .pptx .docx .dbc .pkl .npy .bin
    .mp4 .pbix"""
_CONTROL_TABLE = re.compile(
    r"(?i)(?:conf(?:ig)?|control|param\w*|setting|meta(?:data)?|source)s?\.csv$"
)
_NOT_OURS = NEVER_WALKED | {"site-packages", ".terraform", "_delta_log", "metastore_db"}
_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_HASH_COMMENT = re.compile(rf"{_STRING}|(?P<comment>(?<!\S)#.*|^[ \t]*(?:;|//|--\s).*)", re.M)
_SLASH_COMMENT = re.compile(rf"{_STRING}|(?P<comment>(?<!\S)(?:#|//).*|(?<!\S)/\*(?s:.*?)\*/)")
_COMMENTS = {
    **dict.fromkeys((".tf", ".hcl", ".scala", ".java", ".ts", ".js", ".bicep"), _SLASH_COMMENT),
    ".xml": re.compile(r"(?P<comment><!--.*?(?:-->|\Z))", re.DOTALL),
}


class Passage(NamedTuple):
    path: Path
    text: str
    """Comments are blanked, except in an SQL cell."""
    module: Module | None = None
    cell: Cell | None = None
    """None for a file that is no code, and for a notebook's metadata and other languages."""


def passages_with(words: tuple[str, ...], project: Project) -> Iterator[Passage]:
    """Those of each file that holds one of `words`, which are in lower case."""
    needles = [word.encode() for word in words]
    for path in text_files(project):
        with suppress(OSError, SourceError):
            code = project.read(path) if path.name.lower().endswith(SUFFIXES) else b""
            raw = code or _plain_bytes(path)
            if any(map(raw.lower().__contains__, needles)):
                yield from passages_of(project.module(path, code)) if code else [_plain(path, raw)]


def scripts_around(project: Project) -> list[Passage]:
    """Shell scripts, Makefiles, pipeline files and commands with no ending. Some hold Python."""

    def find() -> Iterator[Passage]:
        for path in (each for each in text_files(project) if each.suffix.lower() in _SCRIPTS):
            with suppress(OSError):
                yield _plain(path, _plain_bytes(path, _LARGEST_SCRIPT))

    return project.remember("scripts around", lambda: list(find()))


def found_in_scripts(pattern: str, project: Project) -> set[str]:
    """What the pattern's one group matches there."""

    def find() -> set[str]:
        return {
            found for each in scripts_around(project) for found in re.findall(pattern, each.text)
        }

    return project.remember(("found in scripts", pattern), find)


def text_files(project: Project) -> list[Path]:
    return project.remember("text files", lambda: list(_text_files(top_folder(project))))


def passages_of(module: Module) -> Iterator[Passage]:
    for cell in module.source.cells:
        text = _without_python_comments(cell.text) if cell.language == "python" else cell.text
        yield Passage(module.path, text, module, cell)
    for code in other_code(module.source):
        yield Passage(module.path, _without_comments(code, _SLASH_COMMENT), module)


def top_folder(project: Project) -> Path:
    """A package of a larger repository is often deployed from outside its own folder."""
    for folder in (project.root, *project.root.parents):
        if folder == Path.home():
            break
        if os.path.exists(folder / ".git") or os.path.exists(folder / "sparklint.toml"):
            return folder
    return project.root


def _text_files(top: Path) -> Iterator[Path]:
    """A job also reads files that Git ignores, so this walk does not honour .gitignore."""
    never = {*_NEVER_SETTINGS.split()}
    for folder, folders, names in os.walk(top):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        if folder != str(top) and (is_environment or "_SUCCESS" in names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name not in _NOT_OURS and "=" not in name)
        kinds = {name: os.path.splitext(name)[1].lower() for name in sorted(names)}
        counts = Counter(kinds.values())
        left_out = never | {kind for kind in _MAY_BE_DATA if counts[kind] > _MOST_OF_A_KIND}
        own = (e for e, kind in kinds.items() if kind not in left_out or _CONTROL_TABLE.search(e))
        yield from (Path(folder, name) for name in own)


def _plain_bytes(path: Path, largest: int = _LARGEST) -> bytes:
    if not path.is_file() or path.stat().st_size > largest:
        return b""
    # Only ASCII is looked for, and PowerShell saves requirements.txt as UTF-16.
    return path.read_bytes().replace(b"\0", b"")


def _plain(path: Path, raw: bytes) -> Passage:
    text = with_plain_line_ends(raw.decode("ascii", "ignore"))
    return Passage(path, _without_comments(text, _COMMENTS.get(path.suffix, _HASH_COMMENT)))


def _without_comments(text: str, syntax: re.Pattern[str]) -> str:
    return syntax.sub(lambda token: "" if token["comment"] else token[0], text)


def _without_python_comments(code: str) -> str:
    pieces, position = [], 0
    for start, comment in comments(code):
        pieces += [code[position:start], " " * len(comment)]
        position = start + len(comment)
    return "".join(pieces) + code[position:]
