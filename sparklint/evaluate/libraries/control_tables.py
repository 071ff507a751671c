"""The rows of a CSV file that the code reads with the `csv` module."""

import csv
import io
import re
from typing import Any

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.constants import MAX_ITEMS
from sparklint.evaluate.libraries import config_files
from sparklint.evaluate.objects import OpenFile
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Unknown, Value, from_python, unknown
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.syntax import called_name, dotted
from sparklint.source.usage import assigned_name

READERS = ("csv.DictReader", "csv.reader")
_DIALECT = {"delimiter", "quotechar", "escapechar", "skipinitialspace"}


def rows(reader: str, arguments: Arguments, call: cst.Call, env: Env) -> Value:
    source = arguments.get(0)
    dialect = {key: each.value() for key, each in arguments.keywords.items()}
    is_plain = dialect.keys() <= _DIALECT and len(arguments.positional) == 1 and not arguments.rest
    if not is_plain or not isinstance(source, OpenFile):
        return Unknown(f"the arguments of `{reader}()` are not understood")
    if not _is_read_whole(env.site(call), call.args[0].value):
        return Unknown(f"other code may take lines or rows from `{reader}()`")
    text = config_files.text_of(source.path, env)
    if not isinstance(text, str):
        why = unknown(text, "a control table is not known")
        return Unknown(why.reason, why.inputs)
    parse: Any = csv.DictReader if reader == "csv.DictReader" else csv.reader
    try:
        found = list(parse(io.StringIO(text), **dialect))
    except (csv.Error, TypeError, ValueError):
        return Unknown("a control table cannot be parsed")
    return from_python(found) if len(found) <= MAX_ITEMS else Unknown("a control table is too long")


def _is_read_whole(call: Site, file: cst.BaseExpression) -> bool:
    """Whether the reader is the only user of its file, and one loop or the like uses it up."""
    statement, name = call.statement, dotted(file)
    opens = re.compile(rf"with\b.*\bas\s+{name}\b", re.DOTALL).match
    block = next((each for each in reversed(statement.blocks()) if opens(each.masked)), None)
    if not name:
        return called_name(file) == "open" and looks.is_used_up(call)
    if not block or not _only_use(name, block):
        return False
    held = assigned_name(statement) if isinstance(looks.parent(call), cst.Assign) else None
    use = _only_use(held, block) if held else call
    return use is not None and looks.is_used_up(use)


def _only_use(name: str, block: Statement) -> Site | None:
    """In the block, if it runs at most once."""
    lines = filter(block.encloses, block.module.mentions(name))
    found = (Site(line, node) for line in lines for node in line.parsed.parents)
    uses = [each for each in found if dotted(each.node) == name and not looks.storing(each)]
    if len(uses) != 1 or uses[0].statement.parent is not block:
        return None
    above = uses[0].statement.parsed.ancestors(uses[0].node)
    is_repeated = sum(isinstance(each, cst.CompFor) for each in above) > 1
    return None if is_repeated else uses[0]
