"""`sys.argv`, and what argparse makes of it."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

import libcst as cst

from sparklint.evaluate.calls import functions
from sparklint.evaluate.constants import compute
from sparklint.evaluate.doubts import references
from sparklint.evaluate.holes import is_time_name
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    NO_GUESS,
    Arguments,
    Constant,
    Entry,
    External,
    Guess,
    Items,
    Key,
    Lazy,
    Table,
    Unknown,
    Value,
    entry,
    from_python,
)
from sparklint.source.syntax import called_name, receiver_of
from sparklint.source.usage import assigned_name

_REASON = "the command line is not known"
_SWITCHES: dict[str, Guess] = {"store_true": False, "store_false": True}
_ODD_PARSER = re.compile(
    r"parents|argument_default|SUPPRESS|\*\*|action\s*=\s*(?![\"'](?:store|append|count))"
)


@dataclass(frozen=True, eq=False)
class Words(Unknown):
    """`sys.argv` or a slice of it. Its members are by place."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Options(Unknown):
    """What `parse_args` gives. Its members are by name."""

    table: Lazy
    """All the options, if the code shows which there are."""


def words(env: Env, start: int = 0, stop: int | None = None) -> Words:
    def member(key: Key) -> Value:
        if isinstance(key, slice) and stop is None and key.step is None:
            first, last = key.start or 0, key.stop
            if first >= 0 and (last is None or last >= 0):
                return words(env, start + first, None if last is None else start + last)
        if not isinstance(key, int) or (stop is not None and not 0 <= key < stop - start):
            return Unknown(_REASON)
        name = f"argv[{key if key < 0 else start + key}]"
        return runtime.given(env, f"sys.{name}", "command-line argument", NO_GUESS, name)

    return Words(_REASON, member=member)


def parsed(call: cst.Call, env: Env) -> Value:
    table = Lazy(lambda: _all_options(call, env))
    options = Options(_REASON, member=lambda key: _option(str(key), env), table=table)
    is_alone = called_name(call) == "parse_args"
    return options if is_alone else Items((entry(options), entry(Unknown(_REASON))))


def _all_options(call: cst.Call, env: Env) -> Value:
    """Known where a parser is made, given its options and run, all in one block."""
    receiver, at = receiver_of(call), env.at
    if (
        not at
        or not isinstance(receiver, cst.Name)
        or call.args[1:]
        or references.is_searching(env.trial)
    ):
        return Unknown(_REASON)
    parser, module = receiver.value, at.module
    variable = references.variable_at(parser, at, env.trial.project)
    uses = [each.site.statement for each in references.of_variable(variable, env.trial)]
    first, *adding, last = uses if len(uses) > 1 else (at, at)
    result = assigned_name(at)
    is_plain = (
        last is at
        and re.match(rf"{parser}\s*=\s*(?:argparse\.)?ArgumentParser\(", first.masked)
        and all(re.match(rf"{parser}\.add_argument\(", each.masked) for each in adding)
        and all(each.parent is at.parent and not _ODD_PARSER.search(each.text) for each in uses)
        and not (result and module.holds(rf"\b{result}\.\w+\s*=[^=]|setattr|vars\({result}\)\["))
        and "namespace" not in at.masked
    )
    calls = ((e, c) for e in (adding if is_plain else ()) for c in e.parsed.calls("add_argument"))
    names = [_attribute(functions.arguments(each, env.moved(place))) for place, each in calls]
    known = [each for each in names if each and isinstance(each, str)]
    if not is_plain or known != names:
        return Unknown(_REASON)
    entries: dict[Constant, Entry] = {e: Entry(Lazy(partial(_option, e, env))) for e in known}
    return Table(entries)


def _flag(declared: Arguments) -> str:
    flags = [flag for each in declared.positional if isinstance(flag := each.value(), str)]
    return next((flag for flag in flags if flag.startswith("--")), flags[0] if flags else "")


def _attribute(declared: Arguments) -> Value:
    return declared.keyword("dest") or _flag(declared).lstrip("-").replace("-", "_")


def _option(name: str, env: Env) -> Value:
    for declared in runtime.declarations(env, "add_argument"):
        if name != _attribute(declared):
            continue
        long = _flag(declared)
        action = declared.keyword("action")
        default = _SWITCHES.get(str(action), NO_GUESS)
        if "default" in declared.keywords:
            default = declared.keyword("default")
        value = runtime.given(env, name, "command-line option", default, long, long.lstrip("-"))
        if isinstance(value, str) and declared.keyword("nargs") in ("+", "*"):
            return from_python(value.split(","))
        kind = declared.keyword("type")
        is_parsed = kind not in (None, External("str"), External("int"))
        if isinstance(value, str) and is_parsed and is_time_name(name):
            return Unknown(f"`{name}` is parsed as a date", names=(name,), is_time=True)
        convert = {External("int"): int, External("pathlib.Path"): PurePosixPath}
        return (
            compute(convert[kind], value)
            if isinstance(kind, External) and kind in convert
            else value
        )
    return runtime.given(env, name, "command-line option", NO_GUESS, name.replace("_", "-"))
