"""Where new definitions go, so that they are in scope when a read runs."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sparklint.edit.lists import indent_at, line_start
from sparklint.edit.splice import Splice
from sparklint.source.dependencies import dependencies
from sparklint.source.module import Code, Module, Statement, branches
from sparklint.source.project import Project

IMPORTS_SPARK = re.compile(r"(?:from|import)\s+pyspark\b")
_NEEDS_SPARK = re.compile(r"(?:from|import)\s+(?:pyspark|awsglue|delta|dlt)\b")
# Jupytext, VS Code, Spyder and nbconvert keep a notebook's cells in a script with these.
_CELL_MARKER = re.compile(r"(?m)^#[ ]?(?:%%|In\[|<codecell>|\+(?: |$))")
_FRESH_START = re.compile(rf"{_CELL_MARKER.pattern}|^%reset|^globals\(\)\.clear\(")
_MUST_STAY_FIRST = re.compile(
    r"(?i)#!|# ///|#.*(?:coding[:=]|copyright|licen[cs]e|spdx|ruff:|mypy:|pylint:|ignore-file)"
    r"|# ?\||#\s?(?:exports?|hide|default_exp)$"  # A cell's directives, for nbdev and Quarto.
)
_LANGUAGE_MAGIC = re.compile(r"\s*%(?:%\w+|python|pyspark)\b")


class Block(NamedTuple):
    """A run of statements that sees what is defined at its start: a cell, or a body within one."""

    code: Code
    parent: Statement | None
    start: int


def anchor_for(statement: Statement) -> Statement:
    """The statement to put a definition above: top-level, unless pyspark is imported further in."""
    steps = [*reversed(list(statement.ancestors())), statement]
    if is_marimo(statement.module):
        inside = (each for each in steps if each.parent and each.parent.keyword != "class")
        anchor = next(inside, steps[0])
    elif alone := next(
        (step for step in steps if step.parent and _may_run_alone(step.parent)), None
    ):
        anchor = alone
    else:
        levels = {
            each.parent for each in _spark_imports(statement.code) if each.start < statement.start
        }
        levels -= {each for each in steps if each.keyword == "class"}
        anchor = next((step for step in steps if step.parent in levels), steps[0])
    anchor = branches(anchor)[0]
    text = anchor.code.cell.text
    while (above := anchor.previous) and (
        above.keyword == "@"
        or above.is_decorated("overload")
        or "\n" not in text[above.end : anchor.start]
    ):
        anchor = above
    return anchor


def _may_run_alone(function: Statement) -> bool:
    """Airflow's virtualenv tasks and Kubeflow's components get only the function's own source."""
    if function.keyword != "def" or (function.scope and function.scope.keyword == "class"):
        return False
    if function.module.holds(r"getsource\("):
        return True
    is_handed_over = function.decorators or function.module.holds("python_callable")
    return bool(is_handed_over) and any(e.keyword in ("import", "from") for e in function.children)


def block_of(anchor: Statement) -> Block:
    text = anchor.code.cell.text
    markers = () if anchor.parent else _FRESH_START.finditer(text, 0, anchor.start)
    return Block(anchor.code, anchor.parent, max((each.end() for each in markers), default=0))


def is_in_sight(definition: Statement, anchor: Statement) -> bool:
    return definition.start < anchor.start and block_of(definition) == block_of(anchor)


def is_marimo(module: Module) -> bool:
    """Each of its cells is a function, and two cells must not define one public name."""
    return module.holds(r"marimo\.App\(")


def may_import_pyspark(user: Statement, project: Project) -> bool:
    """False if the module can be imported without pyspark today, and an import would end that."""
    module = user.module
    if module.is_notebook or anchor_for(user).parent or _imports_spark_at_once(module):
        return True
    if user.scope is None:
        return not user.parent or not _has_lazy_imports(module)
    return project.remember(("needs pyspark", module), lambda: _needs_pyspark(module, project))


def calls_own_functions(module: Module, project: Project) -> bool:
    """Whether it is a script that runs, and not only a library that defines."""

    def find() -> bool:
        top = [each for each in module.codes[0].statements if each.scope is None]
        defined = {each.name for each in top if each.keyword in ("def", "class")}
        others = (each for each in top if each.keyword not in ("def", "class"))
        return any(defined & set(re.findall(r"(\w+)\s*\(", each.masked)) for each in others)

    return project.remember(("calls own functions", module), find)


def _needs_pyspark(module: Module, project: Project) -> bool:
    if _has_lazy_imports(module):
        return False
    is_script = calls_own_functions(module, project) and "__name__" not in module.text
    return is_script or any(map(_imports_spark_at_once, dependencies(module, project)))


def _has_lazy_imports(module: Module) -> bool:
    return any(each.parent for each in module.mentions("import"))


def _imports_spark_at_once(module: Module) -> bool:
    found = (each for each in module.mentions("import") if each.parent is None)
    return any(_NEEDS_SPARK.match(each.masked) for each in found)


def _spark_imports(code: Code) -> list[Statement]:
    found = (each for each in code.module.mentions("pyspark") if each.code is code)
    return [each for each in found if IMPORTS_SPARK.match(each.masked)]


def inserted_above(anchor: Statement, blocks: Sequence[str]) -> Splice:
    """Above the statement and its comments, with the blank lines that a formatter would want."""
    cell = anchor.code.cell
    text, margin = cell.text, indent_at(cell.text, anchor.start)
    body = blocks[0]
    for before, block in pairwise(blocks):
        body += _gap(margin, before.startswith("def "), block.startswith("def ")) + block
    indented = "\n".join(margin + line if line else "" for line in body.split("\n"))
    is_definition = anchor.keyword in ("def", "class", "@")
    after = _gap(margin, blocks[-1].startswith("def "), is_definition)
    lead = text[line_start(text, anchor.start) : anchor.start]
    if _LANGUAGE_MAGIC.match(lead):
        # The magic has to open the cell, so it gets a line of its own.
        at = anchor.start - len(lead) + len(lead.rstrip())
        return Splice(cell, at, anchor.start, f"\n{indented}{after}")
    at = _above_comments(anchor)
    follows_import = anchor.previous is not None and anchor.previous.keyword in ("import", "from")
    if follows_import and text.endswith("\n\n\n", 0, at) and not blocks[0].startswith("def "):
        # isort wants two blank lines after the imports only where a definition follows.
        return Splice(cell, at - 1, at, indented + after)
    return Splice(cell, at, at, _blank_lines(text, at, margin, blocks[0]) + indented + after)


def _gap(margin: str, *beside_definition: bool) -> str:
    return "\n\n\n" if any(beside_definition) and not margin else "\n\n"


def _blank_lines(text: str, at: int, margin: str, first_block: str) -> str:
    """Those that are missing between the code above and the first block."""
    end = at
    while end and text[end - 1].isspace():
        end -= 1
    above = text[line_start(text, end) : end].strip()
    if not above or above.endswith(":") or above.startswith("%") or _CELL_MARKER.match(above):
        return ""
    wanted = len(_gap(margin, first_block.startswith("def ")))
    return "\n" * max(wanted - text.count("\n", end, at), 0)


def _above_comments(anchor: Statement) -> int:
    text = anchor.code.cell.text
    own_line = at = line_start(text, anchor.start)
    while at and not anchor.code.masked[line_start(text, at - 1) : at].strip():
        line = text[line_start(text, at - 1) : at].strip()
        if not line.startswith("#") or _MUST_STAY_FIRST.match(line) or _CELL_MARKER.match(line):
            break
        at = line_start(text, at - 1)
    return own_line if anchor.previous and at < _end_of(anchor.previous) else at


def _end_of(statement: Statement) -> int:
    return max(each.end for each in (statement, *statement.descendants()))
