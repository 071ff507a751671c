"""The options in a read's chain, and which of them a lookup is shown when the job runs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from sparklint.reads.lookups import wrapped_call
from sparklint.reads.model import Variant
from sparklint.record.recorder import PATH_OPTIONS, stored_options
from sparklint.source.bindings import assigned_value
from sparklint.source.location import Site
from sparklint.source.masking import mask
from sparklint.source.module import Statement, branches
from sparklint.source.project import Project
from sparklint.source.reader_api import BUILDERS, POSITIONS
from sparklint.source.syntax import called_name, dotted, has_effect, receiver_of, whole_code
from sparklint.source.usage import assigned_name
from sparklint.storage.dataset import DataSet

_CHANGES = re.compile(
    r"\A(?:del\s(.*)|for\s(.*?)\sin\b|([^=(!<>]*?)[-+|]?=(?!=))|\bas\s+(\w+)|(\w+)\s*:="
    r'|(\w+)(?:\[" *"\])*\.(?:pop\w*|update|setdefault|clear|set|remove\w*)\('
)


class Condition(NamedTuple):
    test: cst.BaseExpression
    holds: bool


class Given(NamedTuple):
    key: str | cst.BaseExpression | None
    """An expression if it is computed, and None for `**`."""
    value: cst.BaseExpression
    call: Site
    is_keyword_of_read: bool = False
    conditions: tuple[Condition, ...] = ()
    """Of the branches that it stands in."""
    is_pairs: bool = False
    """The value is a call of `items`."""

    @property
    def name(self) -> str | None:
        return self.key.lower() if isinstance(self.key, str) else None

    @property
    def varies(self) -> bool:
        is_literal = isinstance(self.value, cst.SimpleString | cst.Integer | cst.Float)
        is_literal |= dotted(self.value) in ("True", "False", "None")
        return self.name is None or not is_literal or bool(self.conditions)

    @property
    def bears_on_parsing(self) -> bool:
        return not re.search(r"\.|^path$", self.name or "") and self.name not in PATH_OPTIONS

    @property
    def parts(self) -> list[cst.BaseExpression]:
        own = (self.key, self.value, *(each.test for each in self.conditions))
        return [each for each in own if isinstance(each, cst.CSTNode)]

    def can_be_repeated(self, project: Project) -> bool:
        return not any(
            has_effect(each) or "\n" in whole_code(each) or _runs_a_property(each, project)
            for each in self.parts
        )


def _runs_a_property(node: cst.CSTNode, project: Project) -> bool:
    """One that does more than choose a value and return it."""

    def does_more(step: Statement) -> bool:
        is_plain = step.keyword in ("return", "if", "elif", "else") or step.masked[0] == '"'
        return not is_plain or bool(step.parsed.node and has_effect(step.parsed.node))

    return any(
        does_more(step)
        for name in re.findall(r"\.(\w+)", mask(whole_code(node)))
        for module in project.modules_with(name)
        for each in module.mentions(name)
        if each.keyword == "def" and each.name == name and each.is_decorated("property")
        for step in each.descendants()
    )


def given_in(read: Site) -> list[Given]:
    """In the order in which Spark gets them."""
    last = wrapped_call(read.node) or read.node
    assert isinstance(last, cst.Call)
    method = called_name(last) or ""
    found = _before_last_call(read)[0]
    names = iter(POSITIONS.get(method, ()))
    for each in last.args:
        if each.keyword or each.star == "**":
            found.append(Given(each.keyword and each.keyword.value, each.value, read, True))
        elif name := next(names, None):
            found.append(Given(name, each.value, read))
    unused = ("path",) if method == "load" else ("path", "format")
    return [each for each in found if each.name not in unused]


def _before_last_call(read: Site) -> tuple[list[Given], bool]:
    """What the reader is given, and whether that goes back to `spark.read`.

    Statements above the read count, as long as their values cannot have changed since.
    """
    found, start = _of_chain(read.statement, receiver_of(wrapped_call(read.node) or read.node))
    changed: set[str] = set()
    for statement in _above(read.statement):
        if not isinstance(start, cst.Name):
            break
        name = start.value
        earlier: cst.CSTNode | None = start
        more = _added_by(statement, name)
        if more is None and assigned_name(statement) == name:
            more, earlier = _of_chain(statement, assigned_value(statement, name))
        if more is None or _uses_any(more, changed):
            break
        changed |= _changed_by(statement) - {name}
        found, start = more + found, earlier
    return found, isinstance(start, cst.Attribute) and start.attr.value == "read"


def _above(statement: Statement) -> Iterator[Statement]:
    """Those that run before it in the same pass, nearest first."""
    while True:
        while statement.previous:
            yield (statement := statement.previous)
        headers = branches(statement.parent) if statement.parent else []
        is_plain = headers and (headers[0].keyword == "if" or headers[-1].keyword == "try")
        if not is_plain or any(_CHANGES.search(each.masked) for each in headers):
            return
        statement = headers[0]


def _uses_any(given: list[Given], names: set[str]) -> bool:
    return any(names & _words(part) for each in given for part in each.parts)


def _words(node: cst.CSTNode) -> set[str]:
    return set(re.findall(r"\w+", mask(whole_code(node))))


def _changed_by(statement: Statement) -> set[str]:
    """The words in what it assigns to or changes in place."""
    texts = (each.masked for each in (statement, *statement.descendants()))
    targets = (next(filter(None, each), "") for text in texts for each in _CHANGES.findall(text))
    return {word for each in targets for word in re.findall(r"\w+", each)} - {"self"}


def _of_chain(at: Statement, node: cst.CSTNode | None) -> tuple[list[Given], cst.CSTNode | None]:
    """And what the chain starts from."""
    found: list[Given] = []
    while isinstance(node, cst.Call) and called_name(node) in BUILDERS:
        found, node = [*_of_link(Site(at, node)), *found], receiver_of(node)
    return found, node


def _added_by(statement: Statement, reader: str) -> list[Given] | None:
    """None unless all that the statement does is known."""
    node = statement.parsed.node
    users = statement.module.mentions(reader)
    if not any(each is statement or statement.encloses(each) for each in users):
        return []
    if isinstance(node, cst.Expr) or assigned_name(statement) == reader:
        value = node.value if isinstance(node, cst.Expr) else assigned_value(statement, reader)
        return _added_in(value, statement, reader)
    conditions = _conditions_of(statement)
    inner: list[Given] = []
    for child in statement.children:
        added, changed = _added_by(child, reader), _changed_by(child) - {reader}
        is_stale = _uses_any(inner, changed) or any(changed & _words(e.test) for e in conditions)
        if added is None or is_stale or any(each.name == "format" for each in added):
            return None
        inner += added
    if conditions:
        return _under(conditions, inner)
    is_one_step = len(statement.children) == len(inner) == 1
    if isinstance(node, cst.For) and is_one_step and _gives_each_item(node, inner[0]):
        return [Given(None, node.iter, inner[0].call, is_pairs=True)]
    return None


def _added_in(node: cst.CSTNode | None, at: Statement, reader: str) -> list[Given] | None:
    if not isinstance(node, cst.IfExp):
        found, start = _of_chain(at, node)
        return found if start and dotted(start) == reader else None
    found = []
    for side, holds in ((node.body, True), (node.orelse, False)):
        added = _added_in(side, at, reader)
        if added is None or any(each.name == "format" for each in added):
            return None
        found += _under([Condition(node.test, holds)], added)
    return found


def _under(conditions: list[Condition], given: list[Given]) -> list[Given]:
    return [each._replace(conditions=(*conditions, *each.conditions)) for each in given]


def _conditions_of(header: Statement) -> list[Condition]:
    """Empty unless it is a branch of an `if`."""
    tested = [each for each in branches(header) if each.keyword != "else"]
    nodes = [(each.parsed.node, each is header) for each in tested]
    found = [Condition(node.test, holds) for node, holds in nodes if isinstance(node, cst.If)]
    return found if len(found) == len(tested) and branches(header)[0].keyword == "if" else []


def _gives_each_item(loop: cst.For, body: Given) -> bool:
    """As `for key, value in table.items(): reader = reader.option(key, value)` does."""
    if body.conditions or not isinstance(body.key, cst.Name) or called_name(loop.iter) != "items":
        return False
    targets = [dotted(each.value) for each in getattr(loop.target, "elements", ())]
    return targets == [body.key.value, dotted(body.value)]


def _of_link(link: Site) -> Iterator[Given]:
    assert isinstance(link.node, cst.Call)
    method, arguments = called_name(link.node), link.node.args
    if method == "options":
        yield from (Given(e.keyword and e.keyword.value, e.value, link) for e in arguments)
    elif any(each.star for each in arguments):
        return
    elif method == "option" and len(arguments) == 2:
        key, value = sorted(arguments, key=lambda e: bool(e.keyword and e.keyword.value == "value"))
        name = key.value.raw_value if isinstance(key.value, cst.SimpleString) else key.value
        yield Given(name, value.value, link)
    elif method != "option" and arguments:
        yield Given(method, arguments[0].value, link)


def repeated(read: Site, project: Project) -> list[Given]:
    """What goes into `chain=`, since a lookup gets only the last call's keywords by itself."""
    found: list[Given] = []
    chain = [each for each in given_in(read) if not each.is_keyword_of_read]
    varying = {each.call for each in chain if each.varies and "." not in (each.name or "")}
    for each in chain:
        may_override = any(earlier.name in (None, each.name) for earlier in found)
        is_wanted = (each.call in varying or may_override) and "." not in (each.name or "")
        if is_wanted and each.can_be_repeated(project):
            found.append(each)
    return found


def is_chain_stale(lookup: Site, project: Project) -> bool:
    """Whether a value has come to vary since `chain=` was written."""
    assert isinstance(lookup.node, cst.Call)
    own = (each for each in lookup.node.args if each.keyword and each.keyword.value == "chain")
    written = {"items"}.union(*(_words(each.value) for each in own))
    return any(
        not _words(part) <= written for each in repeated(lookup, project) for part in each.parts
    )


def shown_to_lookup(read: Site, project: Project) -> list[Given]:
    return [*repeated(read, project), *(each for each in given_in(read) if each.is_keyword_of_read)]


def is_all_shown(read: Site, project: Project) -> bool:
    """Whether a lookup sees every value that may differ from call to call."""
    shown = shown_to_lookup(read, project)
    varying = (each for each in given_in(read) if each.varies and each.bears_on_parsing)
    return _before_last_call(read)[1] and all(each in shown for each in varying)


def has_rival_factories(read: Site, project: Project) -> bool:
    """Whether its reader comes from a method that a subclass may replace."""
    start = _of_chain(read.statement, receiver_of(wrapped_call(read.node) or read.node))[1]
    name = called_name(start) if start and dotted(receiver_of(start) or start) == "self" else None
    found = (each for m in project.modules_with(name) for each in m.mentions(name)) if name else ()
    return sum(each.keyword == "def" and each.name == name for each in found) > 1


def shown_options(
    read: Site,
    variants: Sequence[Variant],
    data: DataSet,
    unstored: Sequence[str],
    project: Project,
) -> dict[str, str | None]:
    """What the lookup is given when the job reads `data`. None stands for any value."""
    own = given_in(read)
    shown = shown_to_lookup(read, project)
    names, calls = {each.name for each in shown}, {each.call for each in shown}
    values = dict.fromkeys(unstored) | stored_options(dict(data.options))
    values |= {key: None for key in values if key in PATH_OPTIONS}

    def is_shown(key: str) -> bool:
        if any(each.name == key and not each.conditions for each in shown):
            return True
        setters = [each.options[key].call for each in variants if key in each.options]
        return not names.isdisjoint((None, key)) and not (setters and calls.isdisjoint(setters))

    found = {key: value for key, value in values.items() if "." not in key and is_shown(key)}
    is_load = called_name(wrapped_call(read.node) or read.node) == "load"
    is_elsewhere = any(each.name == "format" for each in own) or not _before_last_call(read)[1]
    if is_load and ("format" in names or (None in names and not is_elsewhere)):
        spelled = (each.format for each in variants if isinstance(each.format, str))
        found["format"] = next((e for e in spelled if data.format in e.lower()), data.format)
    return found
