"""Listings of a folder. What the job will find is not known, but it may get what is there now.

Only names on the local disk are looked at, and only for a fix or a lookup.
"""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeGuard

import libcst as cst

from sparklint.evaluate.constants import MAX_ITEMS, compute
from sparklint.evaluate.holes import A_DATE
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    Arguments,
    Constant,
    Entry,
    Table,
    Unknown,
    Value,
    entry,
    pattern_of,
)
from sparklint.source.path_map import DEFAULT_LAKEHOUSE, covering
from sparklint.source.syntax import code_of, dotted

MAX_LISTED = 200
FUNCTIONS = ("glob.glob", "glob.iglob", "os.listdir")
METHODS = ("glob", "rglob", "iterdir")
_PLATFORM = re.compile(r"(?:.*\.)?(dbutils|mssparkutils|notebookutils)\.fs\.ls")
_Spell = Callable[[str, bool], Value]
"""From a name below the folder, and whether it is a folder, to the item that the job gets."""


def from_function(name: str, arguments: Arguments, node: cst.Call, env: Env) -> Unknown:
    path = arguments.get(0, "path", "pathname", default=".")
    if name == "os.listdir":
        return _listing(path, "*", lambda found, _: found, node, env)
    text = _text(path)
    if text is None or arguments.keywords.keys() - {"pathname", "recursive"}:
        return _not_listed(path, node)
    below = re.sub(r"^[^*?\[]*/", "", text)
    if "{" in below and isinstance(path, Unknown):
        return _not_listed(path, node)
    folder = compute(lambda whole: str(whole).removesuffix(below), path)
    if arguments.keyword("recursive") is not True:
        below = below.replace("**", "*")
    # `glob` gives one slash before a name, however many the pattern has.
    start = compute(lambda whole: re.sub(r"(?<=[^/:])/+$", "/", str(whole)), folder)
    start = start if glob.has_magic(below) else folder
    return _listing(folder, below, lambda found, _: _joined(start, "", found), node, env)


def from_method(folder: Value, name: str, arguments: Arguments, node: cst.Call, env: Env) -> Value:
    below = arguments.get(0, "pattern", default="*")
    if not isinstance(below, str):
        return _not_listed(below, node)

    def spell(found: str, _: bool) -> Value:
        return compute(PurePosixPath, folder, found)

    return _listing(folder, f"**/{below}" if name == "rglob" else below, spell, node, env)


def platform_of(node: cst.Call) -> str | None:
    found = _PLATFORM.fullmatch(dotted(node.func) or "")
    return found[1] if found else None


def from_platform(platform: str, folder: Value, node: cst.Call, env: Env) -> Unknown:
    is_databricks = platform == "dbutils"
    start: Value = compute(lambda text: str(text).rstrip("/"), folder)
    text = _text(start) or ""
    if not re.match(r"\{|[A-Za-z][\w+.-]+:", text):
        root = Unknown("the platform makes the path absolute", names=(DEFAULT_LAKEHOUSE,))
        inner = compute(lambda whole: whole.lstrip("/"), start)
        start = _joined("dbfs:" if is_databricks else root, "/", inner)

    def spell(found: str, is_folder: bool) -> Value:
        name = found + "/" * (is_folder and is_databricks)
        call = "()" * is_databricks
        fields: dict[Constant, Entry] = {
            "path": entry(_joined(start, "/", name)),
            "name": entry(name),
            f"isDir{call}": entry(is_folder),
            f"isFile{call}": entry(not is_folder),
        }
        return Table(fields, Unknown("a file's details are only known at run time"))

    return _listing(start, "*", spell, node, env)


def _joined(*parts: Value) -> Value:
    return compute(lambda *texts: "".join(map(str, texts)), *parts)


def _text(path: Value) -> str | None:
    if isinstance(path, Unknown):
        return str(pattern_of(path))
    return str(path) if isinstance(path, str | PurePosixPath) else None


def _not_listed(folder: Value, node: cst.Call) -> Unknown:
    if isinstance(folder, Unknown):
        return Unknown(folder.reason, folder.inputs)
    return Unknown(f"the result of `{code_of(node.func)}()` is only known at run time")


def _listing(folder: Value, below: str, spell: _Spell, node: cst.Call, env: Env) -> Unknown:
    text = _text(folder)
    if text is None or not env.trial.is_cautious:
        return _not_listed(folder, node)
    local = _local(text, env)
    if local is None:
        reason = f"it comes from a listing of {text}, and no path map leads to a local copy of that"
        return _not_listed(folder, node) if isinstance(folder, Unknown) else Unknown(reason)
    names = env.trial.project.remember(("listing", local, below), lambda: _names(local, below))
    is_feed = len(names) > MAX_LISTED
    names = list({re.sub(A_DATE, "", e): e for e in names}.values()) if is_feed else names
    if not 0 < len(names) <= MAX_LISTED:
        count = f"more than {MAX_LISTED} names" if names else f"nothing like {below}"
        return Unknown(f"it comes from a listing of {text}, which finds {count}")
    env.trial.has_listed_folder = True
    items = (spell(name, os.path.isdir(os.path.join(local, name))) for name in names)
    items = (_of_any_day(each) if is_feed else each for each in items)
    return replace(_not_listed(None, node), listed=tuple(map(entry, items)))


def one_of(listing: Unknown, node: cst.CSTNode, env: Env) -> Value:
    """Such as the newest. It is another one tomorrow, so a date in its name makes a feed."""
    items = (_of_any_day(each.value()) for each in listing.listed)
    distinct = list({_path_of(each) or index: each for index, each in enumerate(items)}.values())
    return distinct[env.choose(node, len(distinct))]


def _path_of(item: Value) -> str | None:
    return _text(item.entries["path"].value() if _is_file_info(item) else item)


def _is_file_info(item: Value) -> TypeGuard[Table]:
    return isinstance(item, Table) and {"path", "name"} <= item.entries.keys()


def _of_any_day(item: Value) -> Value:
    if _is_file_info(item):
        dated = Table({k: entry(_of_any_day(item.entries[k].value())) for k in ("path", "name")})
        return item.merged(dated)
    if not re.search(A_DATE, _text(item) or ""):
        return item
    day = Unknown("a listing gives the date", is_time=True)

    def with_holes(text: object, hole: str) -> object:
        dated = re.sub(A_DATE, hole, str(text))
        return PurePosixPath(dated) if isinstance(text, PurePosixPath) else dated

    return compute(with_holes, item, day)


def _names(folder: str, below: str) -> list[str]:
    found = glob.iglob(below, root_dir=folder, recursive=True)
    # Spark finds no data under a name such as `_SUCCESS`.
    visible = (name for name in found if not os.path.basename(name).startswith("_"))
    return sorted(islice(visible, MAX_ITEMS))


def _local(folder: str, env: Env) -> str | None:
    project = env.trial.project
    if found := covering(folder, project.config.path_map):
        folder = found.target + folder[found.length :]
    folder = re.sub(rf"^file:(?://)?|^\{{{DEFAULT_LAKEHOUSE}\}}/", "", folder)
    places = (base / folder for base in project.bases(env.frame.module))
    hits = {os.path.realpath(place) for place in places if os.path.isdir(place)}
    return hits.pop() if len(hits) == 1 else None
