"""Calls into the project's functions."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import generators, registries
from sparklint.evaluate.doubts import watch
from sparklint.evaluate.libraries import command_line, runtime
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.scopes import rounds, running
from sparklint.evaluate.trial import Env, Frame, Trial
from sparklint.evaluate.values import (
    NO_GUESS,
    Arguments,
    Constant,
    Entry,
    Items,
    Key,
    Lazy,
    Table,
    Thunk,
    Unknown,
    Value,
    doubted,
    entry,
    iterated,
)
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name

MAX_CALL_DEPTH = 12
_TRANSPARENT = re.compile(
    r"@\s*(?:(?:abc|functools|typing)\.)?"
    r"(?:(?:static|class|abstract)method|(?:cached_)?property|(?:lru_)?cache|wraps|override|final)\b"
)


def arguments(call: cst.Call, env: Env) -> Arguments:
    written = _without_options(call) if env.trial.skips_options else call.args
    positional: list[Entry] = []
    keywords = Table()
    unplaced: int | None = None
    words: Callable[[Key], Value] | None = None
    for argument in written:
        if argument.star == "**":
            spread = Table().merged(env.evaluate(argument.value))
            # A repeated keyword is an error, so what is unknown cannot override the others.
            keywords = Table({**keywords.entries, **spread.entries}, keywords.rest or spread.rest)
        elif argument.star:
            items = iterated(runtime.resolved(env.evaluate(argument.value), env))
            if isinstance(items, Unknown):
                if isinstance(items, command_line.Words) and argument is written[-1]:
                    words = None if keywords.rest else items.member
                keywords = Table(keywords.entries, items)
                unplaced = len(positional) if unplaced is None else unplaced
            positional += [entry(items)] if isinstance(items, Unknown) else items
        elif argument.keyword:
            given: dict[Constant, Entry] = {
                argument.keyword.value: env.lazily(argument.value, argument)
            }
            keywords = Table({**keywords.entries, **given}, keywords.rest)
        else:
            positional.append(env.lazily(argument.value, argument))
    if unplaced is not None and env.trial.is_cautious:
        # Nothing tells which parameter takes an argument that comes after an unknown `*`.
        positional[unplaced + 1 :] = []
    if words:
        return keywords.as_arguments(tuple(positional))._replace(further=words)
    return keywords.as_arguments(tuple(positional))


def _without_options(call: cst.Call) -> Sequence[cst.Arg]:
    if called_name(call) == "options":
        return ()
    has_format = any(each.keyword and each.keyword.value == "format" for each in call.args)
    is_settled = has_format and called_name(call) == "load"
    return [each for each in call.args if not (is_settled and each.star == "**")]


def signature(function: Statement) -> cst.Parameters:
    node = function.parsed.node
    return node.params if isinstance(node, cst.FunctionDef) else cst.Parameters()


def declared(function: Statement) -> dict[str, cst.Param]:
    return looks.parameters(signature(function))


def has_parameter(function: Statement, name: str) -> bool:
    return name in function.masked and name in declared(function)


def parameter_names(function: Statement) -> list[str]:
    return list(declared(function))


def is_schema_name(name: str) -> bool:
    return "schema" in name.lower() and "infer" not in name.lower()


def first_parameter(function: Statement) -> str | None:
    return next(iter(declared(function)), None)


def class_of_receiver(name: str | None, method: Statement | None) -> Class | None:
    """The method's class, if `name` is its `self` or `cls`."""
    if not method or not method.scope or method.scope.keyword != "class":
        return None
    is_receiver = name and name == first_parameter(method)
    return Class(method.scope) if is_receiver and not method.is_decorated("staticmethod") else None


def methods_named(name: str, project: Project) -> list[Function]:
    """In any class of the project, each as it is called on an instance."""
    found = (each for module in project.modules_with(name) for each in module.mentions(name))
    return [
        Function(each, None, None if each.is_decorated("staticmethod") else entry(None))
        for each in found
        if each.keyword == "def" and each.name == name
        if each.scope and each.scope.keyword == "class"
    ]


def is_wrapped(function: Statement) -> bool:
    """Whether a decorator may change its arguments, its result or when it runs."""
    return bool(wrappers(function))


def wrappers(function: Statement) -> list[Statement]:
    return [each for each in function.decorators if not _TRANSPARENT.match(each.masked)]


def is_replaced(definition: Statement, trial: Trial) -> bool:
    """Like `is_wrapped`, but false for a decorator that only registers it."""
    return is_wrapped(definition) and not registries.holding(definition, trial)


def runs_later(function: Statement) -> bool:
    """A generator or a coroutine."""
    return function.masked.startswith("async") or any(
        each.scope is function for each in function.module.mentions("yield")
    )


def default_of(function: Statement, name: str, trial: Trial) -> Entry | None:
    default = declared(function)[name].default
    return trial.before(function).lazily(default) if default else None


def bind(function: Function, given: Arguments, trial: Trial) -> dict[str, Entry]:
    parameters = signature(function.statement)
    passed = given.positional[:-1] if given.further else given.positional
    values = [function.receiver, *passed] if function.receiver else list(passed)
    names = [each.name.value for each in (*parameters.posonly_params, *parameters.params)]
    bound = dict(zip(names, values, strict=False))
    named = dict[Constant, Entry](given.keywords.items())
    for place, name in enumerate(names[len(values) :]):
        if given.further and name not in named:
            word = partial(given.further, place)
            named[name] = _or_default(word, default_of(function.statement, name, trial))
    for name in (*names[len(values) :], *(each.name.value for each in parameters.kwonly_params)):
        default = default_of(function.statement, name, trial)
        bound[name] = named.pop(name) if name in named else _not_passed(name, default, given.rest)
    if isinstance(parameters.star_arg, cst.Param):
        more = Items(tuple(values[len(names) :]), "tuple")
        why = given.rest if trial.is_cautious else None
        bound[parameters.star_arg.name.value] = entry(doubted(more, why) if why else more)
    if parameters.star_kwarg:
        table, site = Table(named, given.rest), Site(function.statement, parameters.star_kwarg)
        if trial.is_cautious:
            bound[parameters.star_kwarg.name.value] = Entry(
                Lazy(lambda: watch.watched(table, site, trial))
            )
        else:
            bound[parameters.star_kwarg.name.value] = entry(table)
    return bound


def _or_default(word: Thunk, default: Entry | None) -> Entry:
    return Entry(Lazy(lambda: runtime.with_default(word(), default)))


def _not_passed(name: str, default: Entry | None, rest: Unknown | None) -> Entry:
    # An unknown `**` is taken not to hold a schema.
    if default and (not rest or (is_schema_name(name) and default.value() is None)):
        return default
    why = rest or Unknown(f"a call gives no `{name}`")
    return Entry(
        Lazy(lambda: Unknown(why.reason, why.inputs, default.value() if default else NO_GUESS))
    )


def enter(function: Function, given: Arguments, env: Env, place: Hashable) -> Env | None:
    """The end of one run of the function, or None if calls nest too deeply."""
    if env.frame.depth >= MAX_CALL_DEPTH or not env.trial.follows_calls:
        return None
    statement = function.statement
    # Each call gets its own key: one place can be evaluated with different loop variables.
    env.trial.calls += 1
    frame = Frame(
        statement.module,
        statement,
        key=(place, env.trial.calls),
        arguments=bind(function, given, env.trial),
        closure=function.closure,
        entered_from=env,
        depth=env.frame.depth + 1,
    )
    return Env(env.trial, frame, None)


def result(function: Function, given: Arguments, env: Env, place: Hashable) -> Value:
    statement = function.statement
    if not env.trial.is_cautious:
        return _returned(function, given, env, place)
    if statement.is_decorated(r"\w*cache\w*"):
        env = env.at_any_time(statement)
    value = _returned(function, given, env, place)
    if is_replaced(statement, env.trial):
        return doubted(value, Unknown(f"`{statement.name}()` has a decorator that is not followed"))
    return value


def _returned(function: Function, given: Arguments, env: Env, place: Hashable) -> Value:
    statement = function.statement
    if runs_later(statement):
        return generators.items(function, given, env, place)
    inside = enter(function, given, env, place)
    own = env.trial.project.remember(
        ("exits", statement),
        lambda: [
            each
            for each in statement.descendants()
            if each.scope is statement and each.keyword in ("return", "raise")
        ],
    )
    returns = [each for each in own if each.keyword == "return"]
    is_overridden = any(block.keyword == "finally" for each in returns for block in each.blocks())
    if inside is None or is_overridden:
        return Unknown(f"the result of `{statement.name}()` is too hard to follow")
    for each, there in rounds.in_order(returns, inside):
        if there is None:
            return Unknown(f"`{statement.name}()` returns from inside a loop")
        if running.runs(each, there):
            node = each.parsed.node
            if not isinstance(node, cst.Return):
                return Unknown(f"`{statement.name}()` cannot be parsed")
            return there.moved(each).evaluate(node.value) if node.value else None
    if any(each.keyword == "raise" for each in own):
        return Unknown(f"`{statement.name}()` raises")
    return None
