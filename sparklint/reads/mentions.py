"""Where a project names a Spark setting, in any kind of file, and the value that it gives."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sparklint.evaluate.values import Unknown
from sparklint.source import sql
from sparklint.source.module import Statement
from sparklint.source.passages import Passage, passages_with
from sparklint.source.project import Project

DEFAULT_FORMAT = "spark.sql.sources.default"
_SELF_DESCRIBING = {"parquet", "delta", "orc", "avro", "iceberg", "hudi"}
_QUOTE = r"""\\*["'`]"""
# The value has to end its item, or it may be one part of an expression.
_VALUE = re.compile(
    rf"""(?:{_QUOTE})?\]?(?:</name>\s*<value>|\s*[=:,]\s*(?:value=)?|[ \t]+)(?P<quote>{_QUOTE})?
    (?P<value>[\w/+.:-]+)(?:{_QUOTE})*(?=[ \t]*(?:[,;)\]}}<\\]|--|$))""",
    re.VERBOSE | re.MULTILINE,
)
_SHELL_VALUE = re.compile(r"=([\w/+.:-]+)\s")
_ONLY_LOOKS = re.compile(r"""(?:conf\.get|getConf)\(\s*["']$|^[ \t"']*--[ \t].*$""", re.MULTILINE)
_IN_A_SENTENCE = re.compile(r"(?i)(?<!\S)(?!set |conf )[a-z]{2,} `?$")
_TAKES_OPTIONS = re.compile(r"\.(?:options?|csv|json|xml|load)\s*\(")
_CODE = (".py", ".scala", ".java", ".ts", ".tf")


class Mention(NamedTuple):
    key: str
    value: str | None
    """None where the text does not tell."""
    path: Path
    statement: Statement | None = None
    is_one_of_many: bool = False
    """A loop or a whole table may set it, under a key that is not known."""


def mentions(keys: tuple[str, ...], project: Project) -> list[Mention]:
    def find() -> list[Mention]:
        found = _passages(keys, project)
        return [each for passage in found for each in mentions_in(passage, keys)]

    return project.remember(("settings named", keys), find)


def loose_mentions(keys: tuple[str, ...], project: Project) -> list[Mention]:
    """A key's last part as any word but a reader's option. A computed key may end in it."""

    def find() -> Iterator[Mention]:
        for passage in _passages(keys, project):
            for key in keys:
                for found in re.finditer(rf"\b{re.escape(_last_part(key))}\b", passage.text):
                    statement = _statement_at(passage, found.start())
                    is_option = statement and _TAKES_OPTIONS.search(statement.masked)
                    if not is_option and not passage.text.endswith(key, 0, found.end()):
                        yield Mention(key, None, passage.path, statement)

    return project.remember(("loose mentions", keys), lambda: list(find()))


def _passages(keys: tuple[str, ...], project: Project) -> list[Passage]:
    words = tuple(_last_part(key).lower() for key in keys)
    return project.remember(("passages with", words), lambda: list(passages_with(words, project)))


def mentions_in(passage: Passage, keys: Iterable[str]) -> Iterator[Mention]:
    if passage.cell and passage.cell.language == "sql":
        for key, value in sql.settings(passage.text):
            if key in keys:
                yield Mention(key, plain_value(value), passage.path)
        return
    if passage.module or "spark" in passage.text.lower():
        for key in keys:
            if _last_part(key) in passage.text:
                yield from _in_text(passage, key)


def plain_value(text: str) -> str | None:
    """None for what is filled in later, such as `${policy}`."""
    return text if re.fullmatch(r"[\w/+.:-]+", text) else None


def default_format(project: Project) -> str | Unknown:
    """What `load()` reads when it names no format."""
    found = mentions((DEFAULT_FORMAT,), project)
    given = project.config.spark_conf.get(DEFAULT_FORMAT, "parquet").lower()
    for each in found:
        name = (each.value or "").lower()
        if name != given and not {name, given} <= _SELF_DESCRIBING:
            return Unknown(f"{each.path.name} may set `{DEFAULT_FORMAT}`")
    return given


@cache
def _last_part(key: str) -> str:
    """Nested YAML and f-strings spell out no more than this of a key."""
    parts = key.split(".")
    return ".".join(parts[-2:]) if parts[-1] in ("enabled", "default") else parts[-1]


def _in_text(passage: Passage, key: str) -> Iterator[Mention]:
    text, last_part = passage.text, _last_part(key)
    is_code = passage.cell is not None or passage.path.suffix in _CODE
    for found in re.finditer(rf"(?<![\w-]){re.escape(last_part)}(?![\w-])", text):
        start = found.end() - len(key)
        is_whole = text.endswith(key, 0, found.end())
        # Alone, the last part may as well be a reader option or a variable.
        is_nested = not is_code and text[found.start() - 1] != "."
        if not (is_whole or is_nested or text.endswith("}.", 0, found.start())):
            continue
        line_start = text.rfind("\n", max(start - 200, 0), found.start()) + 1
        if is_whole and _ONLY_LOOKS.search(text[max(line_start, start - 200) : start]):
            continue
        value = _value_after(text, found.end(), is_code)
        is_prose = is_whole and _IN_A_SENTENCE.search(text, max(line_start, start - 200), start)
        if value or (not is_prose and (is_whole or not is_nested)):
            yield Mention(key, value, passage.path, _statement_at(passage, found.start()))


def _value_after(text: str, end: int, is_code: bool) -> str | None:
    if argument := _SHELL_VALUE.match(text, end):
        return argument[1]
    found = _VALUE.match(text, end)
    if not found:
        return None
    is_in_one_string = text[end] not in "\"'\\"
    is_literal = found["quote"] or found["value"].lower() in ("true", "false")
    return found["value"] if is_literal or is_in_one_string or not is_code else None


def _statement_at(passage: Passage, offset: int) -> Statement | None:
    codes = passage.module.codes if passage.module else ()
    return next((code.statement_at(offset) for code in codes if code.cell is passage.cell), None)
