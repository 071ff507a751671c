"""Whether a read's own source fixes which data set it reads. This goes by syntax, not by values."""

import re

import libcst as cst

from sparklint.fix.plan.patching import has_rival, is_patched, is_swapped, may_be_set
from sparklint.reads.values import is_environment_name, names_data, picks_data
from sparklint.source.bindings import assigned_value, global_binding, module_named, origin_of
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name, dotted, receiver_of
from sparklint.source.usage import users_of

_HOLE = "\0{}\1"
_HOLES = re.compile("\0([^\0\1]*)\1")
_JOINS = ("join", "joinpath", "Path", "PurePath", "PurePosixPath")
_KEEPS_MEANING = frozenset(
    {"str", "fspath", "abspath", "realpath", "normpath", "dirname", "resolve", "absolute"}
    | {"as_posix", "as_uri", "strip", "rstrip", "lstrip", "lower", "upper", "getcwd", "cwd"}
)
_FIELD = re.compile(r"%s|\{(\w*)\}")
# Another module's `INPUT_PATH` is there to be changed, and its `ORDERS_PATH` stays the orders.
_A_PLACE = re.compile(
    r"(?i)(?<![a-z])(?:path|dir|folder|location|ur[il]|name|source|src|table|dataset|in)(?![a-z])"
)
_DEEPEST = 40


class _Open(Exception):
    """Something outside the read's source decides the value."""


class _Replaced(_Open):
    """Other code may replace it, so what is made from it is not just the environment."""


def names_its_data(path: Site, project: Project) -> bool:
    """Whether the path is literal text, apart from parts that only choose the environment."""
    path = _list_named(path, project) or path
    node = path.node
    parts = [each.value for each in node.elements] if isinstance(node, cst.List) else [node]
    try:
        return all(_is_one_dataset(_Template(path, project).of(e, path.statement)) for e in parts)
    except _Open:
        return False


def _list_named(path: Site, project: Project) -> Site | None:
    """A list that is written out once, and that nothing but this statement uses."""
    if not isinstance(path.node, cst.Name):
        return None
    name, origin = path.node.value, origin_of(path.node.value, path.statement, project)
    value = assigned_value(*origin) if origin else None
    if not origin or not isinstance(value, cst.List) or is_patched(name, project):
        return None
    users = {*users_of(name, origin[0], project)} - {origin[0], path.statement}
    is_shared = users or (not origin[0].scope and is_swapped(origin[0].module, project))
    return None if is_shared else Site(origin[0], value)


def _is_one_dataset(template: str) -> bool:
    names = _HOLES.findall(template)
    if not all(map(is_environment_name, names)) or any(map(picks_data, " ".join(names).split())):
        return False
    tail = template.rpartition("\1")[2].partition("/")[2]
    return not names or names_data(tail)


class _Template:
    """A path's text, with a named hole for each value that the job is given once."""

    def __init__(self, path: Site, project: Project) -> None:
        self._read = path.statement
        self._project = project
        self._steps = 0

    def of(self, node: cst.CSTNode, at: Statement) -> str:
        match node:
            case cst.SimpleString():
                return node.raw_value
            case cst.Integer() | cst.FormattedStringText():
                return node.value
            case cst.FormattedString():
                return "".join(self.of(each, at) for each in node.parts)
            case cst.FormattedStringExpression():
                return self.of(node.expression, at)
            case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()):
                return self.of(node.left, at) + self.of(node.right, at)
            case cst.BinaryOperation(operator=cst.Divide()):
                return f"{self.of(node.left, at)}/{self.of(node.right, at)}"
            case cst.BinaryOperation(operator=cst.Modulo(), right=cst.Tuple() as values):
                return self._filled(node.left, [cst.Arg(e.value) for e in values.elements], at)
            case cst.BinaryOperation(operator=cst.Modulo()):
                return self._filled(node.left, [cst.Arg(node.right)], at)
            case cst.Name():
                return self._variable(origin_of(node.value, at, self._project), node.value)
            case cst.Attribute():
                return self._attribute(node, at)
            case cst.Subscript(value=cst.Attribute(attr=cst.Name("parents")) as parents):
                return self.of(parents.value, at)
            case cst.Call() if called_name(node) in (*_JOINS, *_KEEPS_MEANING, "format"):
                return self._call(node, at)
        return self._input(node, at, None)

    def _call(self, node: cst.Call, at: Statement) -> str:
        name, receiver = called_name(node), receiver_of(node)
        if any(each.star for each in node.args):
            raise _Open
        if name == "format" and receiver:
            return self._filled(receiver, list(node.args), at)
        parts = [each.value for each in node.args]
        if receiver and dotted(receiver) not in ("os", "os.path", "posixpath", "pathlib", "Path"):
            parts = [receiver, *(parts if name in _JOINS else ())]
        return "/".join(self.of(each, at) for each in parts)

    def _filled(self, text: cst.CSTNode, arguments: list[cst.Arg], at: Statement) -> str:
        values = [self.of(each.value, at) for each in arguments]
        named = {a.keyword.value: v for a, v in zip(arguments, values, strict=True) if a.keyword}
        named |= {str(position): value for position, value in enumerate(values)}
        in_order = iter(values)
        result = _FIELD.sub(
            lambda field: named.get(field[1], "") if field[1] else next(in_order, ""),
            self.of(text, at),
        )
        if any(value not in result for value in values if "\0" in value):
            raise _Open
        return result

    def _attribute(self, node: cst.Attribute, at: Statement) -> str:
        name, owner = node.attr.value, dotted(node.value)
        if name == "parent":
            return self.of(node.value, at)
        module = module_named(owner, at, self._project) if owner else None
        found = global_binding(name, module, self._project) if module else None
        return self._variable((found, name) if found else None, name)

    def _variable(self, origin: tuple[Statement, str] | None, spelling: str) -> str:
        if spelling == "__file__":
            return "."
        self._steps += 1
        value = assigned_value(*origin) if origin and self._steps < _DEEPEST else None
        if origin is None or value is None:
            raise _Open
        statement, name = origin
        if statement.scope is None and (
            any(is_patched(each, self._project) for each in {name, spelling})
            or is_swapped(statement.module, self._project)
        ):
            raise _Replaced
        blocks = (each for each in statement.blocks() if not each.encloses(self._read))
        if any(each.keyword not in ("with", "try") for each in blocks):
            raise _Open  # Where the branch is not taken, the name has a value from elsewhere.
        if statement.scope is None and statement.is_among_parameters:
            if may_be_set([name], statement.module, self._project):
                raise _Replaced
            return _HOLE.format(name)
        text = self._value(value, statement, name)
        is_setting = statement.module is not self._read.module and (
            not names_data(_A_PLACE.sub("", name)) or has_rival(name, self._project)
        )
        return _HOLE.format(name) if is_setting and "\0" not in text else text

    def _value(self, value: cst.BaseExpression, statement: Statement, name: str) -> str:
        is_given = isinstance(value, cst.Call | cst.Subscript)
        try:
            text = self.of(value, statement)
        except _Open as why:
            if not is_given or isinstance(why, _Replaced):
                raise
            return self._input(value, statement, name)
        return _HOLE.format(f"{name} {text[1:-1]}") if is_given and _HOLES.fullmatch(text) else text

    def _input(self, node: cst.CSTNode, at: Statement, name: str | None) -> str:
        """The result of a call or an environment variable. Of a variable, only at the top level."""
        if isinstance(node, cst.Subscript) and dotted(node.value) in ("os.environ", "environ"):
            arguments = [getattr(node.slice[0].slice, "value", node)]
        elif isinstance(node, cst.Call):
            arguments = [each.value for each in node.args]
        else:
            raise _Open
        keys = [each.raw_value for each in arguments[:1] if isinstance(each, cst.SimpleString)]
        is_lookup_by_key = bool(keys) and called_name(node) in (None, "get", "getenv")
        is_made_once = at.scope is None and not any(
            each.keyword in ("for", "while") for each in at.blocks()
        )
        is_made_once &= not re.search(r"\b(?:for|lambda)\b", at.masked)
        is_environment = bool(re.search(r"environ|getenv|widgets|\.conf\b", at.masked))
        if not (is_lookup_by_key and is_environment) and not (name and is_made_once):
            raise _Open
        if may_be_set(keys, at.module, self._project):
            raise _Replaced
        return _HOLE.format(name or keys[0])
