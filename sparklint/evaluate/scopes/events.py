"""Which statements may bind or change a name, found from their text and kept per scope."""

import re
from collections import defaultdict
from typing import NamedTuple

from sparklint.evaluate import looks
from sparklint.source.masking import opening_bracket
from sparklint.source.module import Module, Statement, word_offsets
from sparklint.source.project import Project

_ASSIGNS = re.compile(r"(?<![=!<>:])=(?!=)")
_CHANGES = re.compile(
    rf"(?:\s*\[[^\n]*\])*[\s\\]*\.[\s\\]*(?!(?:{'|'.join(sorted(looks.METHODS))})\b)\w+\s*\("
)
_ENDS_ARGUMENT = re.compile(r"\s*[,)]")


class Event(NamedTuple):
    statement: Statement
    name: str
    may_bind: bool
    """Otherwise it may only change the object, or give it a second name."""
    is_only_passed: bool = False


def events(project: Project, module: Module, name: str) -> dict[Statement | None, list[Event]]:
    """By scope, in source order. `name` may be dotted."""
    return project.remember(("events", module, name), lambda: _events(project, module, name))


def _events(project: Project, module: Module, name: str) -> dict[Statement | None, list[Event]]:
    found = [event for each in module.mentions(name) if (event := _event(each, name))]
    if "." not in name:
        wildcards = project.remember(("wildcards", module), lambda: _wildcards(module))
        found += [Event(statement, name, True) for statement in wildcards]
    by_scope = defaultdict(list)
    for event in sorted(set(found), key=lambda event: event.statement.order):
        by_scope[event.statement.scope].append(event)
    return dict(by_scope)


def _wildcards(module: Module) -> list[Statement]:
    """Star imports, `%run` and `%store -r` can bind any name."""
    stars = module.mentions("import") if re.search(r"import\s*\*", module.text) else []
    runs = module.mentions("run") if "%run" in module.text else []
    return [
        *(each for each in stars if each.masked.endswith("*")),
        *(each for each in runs if each.masked.startswith("%run")),
        *(each for each in module.statements_with("%store -r") if each.keyword == "%"),
    ]


def _event(statement: Statement, name: str) -> Event | None:
    masked, keyword = statement.masked, statement.keyword
    if keyword in ("def", "class"):
        return Event(statement, name, True) if statement.name == name else None
    offsets = [at for at in word_offsets(masked, name) if masked[at - 1 : at] != "."]
    if not offsets or keyword in ("%", "global", "nonlocal"):
        return None
    if keyword in ("import", "from"):
        return Event(statement, name, True) if "." not in name else None
    if keyword == "for":
        targets_end = statement.flat.find(" in ")
    elif keyword in ("with", "except"):
        targets_end = len(masked) if re.search(rf"\bas[\s(]+{re.escape(name)}\b", masked) else 0
    elif keyword in ("del", "case"):
        targets_end = len(masked)
    else:
        targets_end = max((sign.end() for sign in _ASSIGNS.finditer(statement.flat)), default=0)
    may_change = is_passed = False
    for offset in offsets:
        end = offset + len(name)
        following = masked[end : end + 40].lstrip()
        if offset < targets_end and following[:1] == "[":
            may_change = True
        elif following.startswith(":=") or (
            offset < targets_end and following[:1] != "." and _may_be_target(statement, offset)
        ):
            return Event(statement, name, True)
        is_argument = _ENDS_ARGUMENT.match(masked, end) and masked[offset - 1] != "*"
        is_passed = is_passed or bool(is_argument and _taker(masked, offset) not in looks.CALLS)
        is_copied = bool(targets_end) and end == len(masked)
        may_change = may_change or is_copied or bool(_CHANGES.match(masked, end))
    return Event(statement, name, False, not may_change) if may_change or is_passed else None


def _taker(masked: str, offset: int) -> str:
    """The name before the bracket that the offset is in, if that is near."""
    before = masked[max(offset - 300, 0) : offset]
    opening = opening_bracket(before + ")", len(before))
    return re.split(r"\W", before[max(opening - 40, 0) : opening])[-1]


def _may_be_target(statement: Statement, offset: int) -> bool:
    """Not `b` in `a[b] = c` or in `a: b = c`."""
    before = statement.flat[:offset].rstrip()
    is_inside = statement.flat[offset] == " " and re.search(r"[\w\])][\[(]$", before)
    return bool(statement.keyword) or not (is_inside or ":" in before)


def is_plain_binding(event: Event) -> bool:
    """Whether the statement is sure to replace the name's value, without using it."""
    statement = event.statement
    if statement.keyword in ("def", "class"):
        return True
    if statement.keyword in ("import", "from"):
        return False
    target = re.match(rf"{re.escape(event.name)}\s*(?::[^=]+)?=(?!=)", statement.flat)
    if target is None:
        return False
    # The mask hides the fields of f-strings, which may use the old value too.
    is_formatted = re.search(r'[fF][rR]?"', statement.masked)
    value = (statement.text if is_formatted else statement.masked)[target.end() - 1 :]
    return all(value[at - 1] == "." for at in word_offsets(value, event.name))


def declares(scope: Statement, name: str) -> bool:
    """Whether a function has `global name` or `nonlocal name`."""
    return any(
        each.scope is scope and each.keyword == word and any(word_offsets(each.masked, name))
        for word in ("global", "nonlocal")
        for each in scope.module.mentions(word)
    )
