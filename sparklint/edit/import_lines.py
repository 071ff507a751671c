"""Puts a new import among the others, where isort would have it."""

import re
import sys
from collections.abc import Sequence
from itertools import pairwise

from sparklint.edit.lists import indent_at, line_end, line_start, starts_line
from sparklint.edit.placement import IMPORTS_SPARK, block_of
from sparklint.edit.splice import Splice
from sparklint.source.module import Statement
from sparklint.source.project import Project

_FUTURE, _STANDARD, _THIRD_PARTY, _OWN, _RELATIVE = range(5)
_LONGEST_LINE = 88
_SETS_UP_IMPORTS = re.compile(r"findspark|sys\.path|addPyFile|restartPython|\bexec|subprocess")


def imports_before(anchor: Statement) -> list[Statement]:
    """In the anchor's own cell and body. Other cells may not have run."""
    start = block_of(anchor).start
    found = (each for each in anchor.module.mentions("import") if each.code is anchor.code)
    return [
        each
        for each in found
        if each.keyword in ("import", "from")
        if each.parent is anchor.parent and start <= each.start < anchor.start
    ]


def import_line(source: str, names: Sequence[str], indent: str) -> str:
    line = f"from {source} import {', '.join(names)}"
    if len(line) <= _LONGEST_LINE:
        return line
    return f"from {source} import (\n" + "".join(f"{indent}{name},\n" for name in names) + ")"


def is_standard(line: str) -> bool:
    return re.findall(r"\w+", line)[1] in sys.stdlib_module_names


def in_import_order(names: Sequence[str]) -> list[str]:
    """Constants, then classes, then functions."""
    return sorted(
        names, key=lambda n: (not (n.isupper() and len(n) > 1), n[0].islower(), n.lower())
    )


def extended_import(statement: Statement, names: Sequence[str], indent: str) -> Splice | None:
    """Add to a plain `from x import a, b`. None if it has comments or aliases to preserve."""
    found = re.fullmatch(r"from\s+([\w.]+)\s+import\s*\(?([\w\s,\\]+?)\)?", statement.text)
    if not found or re.search(r"\sas\s", found[2]):
        return None
    present, cell = re.findall(r"\w+", found[2]), statement.code.cell
    merged = [*present, *names]
    merged = in_import_order(merged) if present == in_import_order(present) else merged
    line = import_line(found[1], merged, indent)
    margin = indent_at(cell.text, statement.start)
    return Splice(cell, statement.start, statement.end, line.replace("\n", f"\n{margin}"))


def inserted_among_imports(anchor: Statement, line: str, project: Project) -> Splice | None:
    """None if the import has to stand right above the definition."""
    run = _run_for(anchor, line, project)
    if not run:
        return None
    text, cell = anchor.code.cell.text, anchor.code.cell
    own = _rank(line, anchor, project)
    ranks = [_rank(each.masked, anchor, project) for each in run]
    before = [index for index, rank in enumerate(ranks) if rank <= own]
    if line.startswith("from pyspark") and not any(IMPORTS_SPARK.match(e.masked) for e in run):
        # Importing one of the project's modules may be what makes pyspark importable.
        before = [len(run) - 1] if project.modules_with("findspark") else before
    margin = indent_at(text, run[0].start)
    line = line.replace("\n", f"\n{margin}")
    if before:
        last = before[-1]
        following = ranks[last + 1 : last + 2]
        if ranks[last][0] == own[0] or not following or following[0][0] != own[0]:
            at = line_end(text, run[last].end)
            gap = "\n" if ranks[last][0] == own[0] else "\n\n"
            is_free = at < anchor.start and not anchor.code.masked[run[last].end : at].strip()
            return Splice(cell, at, at, gap + margin + line) if is_free else None
    following_index = before[-1] + 1 if before else 0
    if not starts_line(text, run[following_index].start):
        return None
    at = line_start(text, run[following_index].start)
    gap = "\n" if ranks[following_index][0] == own[0] else "\n\n"
    return Splice(cell, at, at, margin + line + gap)


def first_place(anchor: Statement) -> Statement:
    """The statement to put imports above that have no others to go with."""
    top, start = anchor, block_of(anchor).start
    while (above := top.previous) and above.start >= start:
        is_docstring = re.fullmatch(r'\w?" *"', above.masked)
        if is_docstring or above.keyword in ("import", "from", "%"):
            break
        top = above
    passed = anchor.code.masked[top.start : anchor.start]
    is_movable = starts_line(anchor.code.cell.text, top.start) and not re.search(
        r"(?m)^\s*[%!]", passed
    )
    return top if is_movable and not _SETS_UP_IMPORTS.search(passed) else anchor


def _run_for(anchor: Statement, line: str, project: Project) -> list[Statement]:
    """The unbroken run of imports that the line belongs in."""
    earlier = imports_before(anchor)
    runs = [earlier[:1]]
    for above, each in pairwise(earlier):
        runs += [] if each.previous is above else [[]]
        runs[-1].append(each)
    section = _rank(line, anchor, project)[0]
    with_spark = [run for run in runs if any(IMPORTS_SPARK.match(each.masked) for each in run)]
    if section == _STANDARD:
        return runs[0]
    if with_spark and line.startswith("from pyspark"):
        return with_spark[-1]
    # `findspark.init()` and changes to `sys.path` must run before the import.
    return [] if _SETS_UP_IMPORTS.search(anchor.code.masked, 0, anchor.start) else runs[-1]


def _rank(code: str, anchor: Statement, project: Project) -> tuple[int, bool, str]:
    keyword, source, *_ = re.findall(r"[\w.]+", code)
    top = source.partition(".")[0]
    if not top or top == "__future__":
        section = _FUTURE if top else _RELATIVE
    elif top in sys.stdlib_module_names:
        section = _STANDARD
    else:
        new_module = project.config.schemas_module
        is_new = new_module is not None and source.endswith(new_module.stem)
        is_own = top != "pyspark" and (is_new or project.imported(top, 0, anchor.module))
        section = _OWN if is_own else _THIRD_PARTY
    return section, keyword == "from", source.lower()
