"""The builtins and library functions that jobs build paths and options with."""

import os
import posixpath
import re
import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import libcst as cst

from sparklint.evaluate import looks, members
from sparklint.evaluate.calls import classes, functions, lambdas, records
from sparklint.evaluate.constants import MAX_ITEMS, compute, in_any_order
from sparklint.evaluate.doubts import watch
from sparklint.evaluate.libraries import (
    config_files,
    control_tables,
    dates,
    folds,
    kinds,
    listings,
    runtime,
    spark_types,
)
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Class, Function, Instance, OpenFile, RecordType
from sparklint.evaluate.scopes import imports, names
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    Arguments,
    Entry,
    Items,
    Table,
    Unknown,
    Value,
    WrittenText,
    as_set,
    best_guess,
    doubted,
    entry,
    iterated,
    truth,
)
from sparklint.source.syntax import code_of, whole_code

PATH_ATTRIBUTES = ("parent", "parents", "name", "stem", "suffix", "parts")
_PATH_METHODS = ("joinpath", "with_name", "with_suffix", "with_stem", "as_posix", "as_uri")


def _range(*bounds: int) -> list[int]:
    if len(range(*bounds)) > MAX_ITEMS:
        raise ValueError("too long")
    return list(range(*bounds))


def _dedent(text: str) -> str:
    if not isinstance(text, WrittenText):
        return textwrap.dedent(text)
    result = WrittenText(textwrap.dedent(text))
    result.site = text.site
    return result


_PURE: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (str, int, float, len, sorted)},
    **{
        f"os.path.{name}": getattr(posixpath, name)
        for name in ("join", "dirname", "basename", "normpath", "splitext", "split")
    },
    **{
        f"pathlib.{name}": PurePosixPath
        for name in ("Path", "PurePath", "PosixPath", "PurePosixPath")
    },
    "range": _range,
    "os.fspath": os.fspath,
    "posixpath.join": posixpath.join,
    "textwrap.dedent": _dedent,
}
_CONSTANTS = {"os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": "."}
_TO_NAMESPACE = re.compile(
    r"(?:lambda (\w+):|def \w+\((\w+)[^,]*:\s*return) "
    r"(?:\w+\.)?(?:Simple)?Namespace\(\*\*(?:\1|\2)\)"
)
_UNCHANGED = ("copy.copy", "copy.deepcopy", "types.MappingProxyType", "tqdm.tqdm", "typing.cast")


def not_followed(node: cst.Call) -> Unknown:
    return Unknown(f"the result of `{code_of(node.func)}()` is only known at run time")


def constant(name: str) -> str | None:
    return _CONSTANTS.get(name)


def call(name: str, arguments: Arguments, node: cst.Call, env: Env) -> Value:
    if name in ("sorted", "list", "tuple", "set", "reversed", "enumerate") and (
        listing := _still_listed(name, arguments)
    ):
        return listing
    if name in ("max", "min") and isinstance(found := arguments.get(0), Unknown) and found.listed:
        return listings.one_of(found, node, env)
    if name in listings.FUNCTIONS:
        return listings.from_function(name, arguments, node, env)
    if name in ("len", "sorted") and not arguments.keywords:
        return compute(_PURE[name], in_any_order(arguments.get(0)))
    if name in _PURE and not arguments.keywords:
        return compute(_PURE[name], *(each.value() for each in arguments.positional))
    if name.startswith("pyspark.sql.types."):
        return spark_types.build(name.removeprefix("pyspark.sql.types."), arguments, env.site(node))
    if name in config_files.LOADERS:
        value = config_files.loaded(name, arguments.get(0, "stream", "fp"), env)
        hooks = arguments.keywords.keys() - {"stream", "fp", "Loader"}
        if _makes_namespace(arguments.keyword("object_hook")):
            value, hooks = config_files.as_namespaces(value), hooks - {"object_hook"}
        why = Unknown(f"a config file is loaded with `{min(hooks, default='')}`")
        return doubted(value, why) if hooks and env.trial.is_cautious else value
    if name in control_tables.READERS:
        return control_tables.rows(name, arguments, node, env)
    if name == "importlib.import_module":
        return imports.by_name(arguments.get(0, "name"), arguments.get(1, "package"), node, env)
    if name == "os.path.expandvars" and isinstance(text := arguments.get(0), str):
        return runtime.expanded(text, env)
    if name.endswith("ConfigParser"):
        return config_files.new_ini(name, arguments)
    if name.endswith(".DataFrameReader"):
        return Reader(env.site(node))
    if name in _UNCHANGED:
        return arguments.get(int(name == "typing.cast"))
    if name in ("dict", "collections.OrderedDict"):
        return members.as_table(arguments)
    if name in ("types.SimpleNamespace", "argparse.Namespace"):
        return replace(members.as_table(arguments), is_dict=False)
    if name == "functools.reduce":
        return folds.reduced(arguments, node, env)
    if name in ("operator.getitem", "dict.get") and len(arguments.positional) == 2:
        default = entry(None) if name == "dict.get" else None
        return members.item(arguments.get(0), arguments.get(1), default)
    if name in ("list", "tuple", "set", "enumerate", "zip", "reversed"):
        return _sequence(name, arguments)
    if name == "next" and node.args and isinstance(node.args[0].value, cst.GeneratorExp):
        found = arguments.get(0)
        if isinstance(found, Items):
            return (*found.entries, arguments.find(1) or entry(not_followed(node)))[0].value()
    if name in ("open", "io.open", "codecs.open"):
        return OpenFile(arguments.get(0, "file"))
    if name in ("os.getcwd", "pathlib.Path.cwd"):
        return compute(str if name == "os.getcwd" else PurePosixPath, _working_folder(env))
    if name == "collections.namedtuple" and not arguments.keywords:
        fields = compute(
            lambda given: given if isinstance(given, str) else " ".join(given), arguments.get(1)
        )
        return (
            RecordType(tuple(fields.replace(",", " ").split()))
            if isinstance(fields, str)
            else fields
        )
    if name in ("os.path.abspath", "os.path.realpath"):
        return _absolute(arguments.get(0), env)
    if name == "dataclasses.field":
        factory = arguments.keywords.get("default_factory")
        if factory and factory.site:
            return _from_factory(factory.site.node, node, env)
        return arguments.get(0, "default", default=not_followed(node))
    return dates.from_call(name, arguments, not_followed(node)) or _introspection(
        name, arguments, node, env
    )


def _makes_namespace(hook: Value) -> bool:
    if isinstance(hook, Function) and not hook.statement.decorators:
        lines = (each.masked for each in (hook.statement, *hook.statement.descendants()))
        code = " ".join(each for each in lines if not each.startswith('"'))
    else:
        code = whole_code(hook.node) if isinstance(hook, lambdas.Lambda) else ""
    return _TO_NAMESPACE.fullmatch(code) is not None


def _still_listed(name: str, arguments: Arguments) -> Unknown | None:
    listing = arguments.get(0)
    if not isinstance(listing, Unknown) or not listing.listed:
        return None
    if name != "enumerate":
        return listing
    place: Entry = entry(Unknown("a file's place in a listing is not known"))
    pairs = (entry(Items((place, each), "tuple")) for each in listing.listed)
    return replace(listing, listed=tuple(pairs))


def _introspection(name: str, arguments: Arguments, node: cst.Call, env: Env) -> Value:
    if name == "bool" and (known := truth(arguments.get(0))) is not None:
        return known
    if name == "vars" and isinstance(owner := arguments.get(0), Table | Unknown):
        return replace(owner, is_dict=True) if isinstance(owner, Table) else owner
    if name == "getattr" and isinstance(attribute := arguments.get(1), str):
        if isinstance(owner := arguments.get(0), Table) and not owner.is_dict:
            return members.item(owner, attribute, arguments.find(2))
        return members.attribute(owner, attribute, env)
    if name == "dataclasses.asdict" and isinstance(record := arguments.get(0), Instance):
        return records.as_table(record, env)
    if name == "dataclasses.replace" and isinstance(record := arguments.get(0), Instance):
        changed = {key: each.value for key, each in arguments.keywords.items()}
        has_hook = isinstance(classes.class_attribute(record.of, "__post_init__", env), Function)
        if not arguments.rest and not has_hook:
            copy = replace(record, assigned={**record.assigned, **changed})
            return watch.built(copy, env.site(node), env.trial) if env.trial.is_cautious else copy
    if name == "isinstance":
        return kinds.is_instance(arguments.get(0), arguments.get(1))
    method = env.frame.scope
    if (
        name == "super"
        and method
        and method.scope
        and (receiver := functions.first_parameter(method))
    ):
        own = names.lookup(receiver, env)
        after = arguments.get(0, default=Class(method.scope))
        if isinstance(own, Instance) and isinstance(after, Class):
            return replace(own, inherited_after=after)
    return not_followed(node)


def _from_factory(argument: cst.CSTNode, node: cst.Call, env: Env) -> Value:
    assert isinstance(argument, cst.Arg)
    if isinstance(argument.value, cst.Lambda):
        return env._replace(is_deferred=True).evaluate(argument.value.body)
    return members.apply(
        env.evaluate(argument.value), Arguments(), node, env._replace(is_deferred=True)
    )


def _sequence(name: str, arguments: Arguments) -> Value:
    sources = arguments.positional if name == "zip" else arguments.positional[:1]
    columns = []
    for source in sources:
        items = iterated(source.value(), in_any_order=name == "set")
        if isinstance(items, Unknown):
            return Unknown(items.reason, items.inputs)
        columns.append(items)
    if name == "enumerate" and columns:
        start = arguments.get(1, "start", default=0)
        if not isinstance(start, int):
            return Unknown("a count starts at something unknown")
        columns.insert(0, tuple(entry(start + index) for index in range(len(columns[0]))))
    if name in ("zip", "enumerate"):
        rows = zip(*columns, strict=False)
        return Items(tuple(entry(Items(row, "tuple")) for row in rows), "iterator")
    entries = columns[0] if columns else ()
    if name == "reversed":
        return Items(entries[::-1], "iterator")
    if name == "set":
        return as_set(entries)
    return Items(entries, "tuple" if name == "tuple" else "list")


def _working_folder(env: Env) -> str | Unknown:
    module = env.frame.module
    if module.mentions("chdir") or "%cd" in module.text:
        return Unknown("the program changes its working directory")
    return str(module.path.parent) if module.is_notebook else os.getcwd()


def _absolute(path: Value, env: Env) -> Value:
    folder = "/" if str(path).startswith("/") else _working_folder(env)
    result = compute(lambda *parts: posixpath.normpath(posixpath.join(*parts)), folder, path)
    return replace(result, pattern=None) if isinstance(result, Unknown) else result


def path_attribute(owner: Value, name: str) -> Value:
    def pick(path: Any) -> object:
        found = getattr(PurePosixPath(path), name)
        return list(found) if name == "parents" else found

    result = compute(pick, owner)
    return replace(result, pattern=None) if isinstance(result, Unknown) else result


def method(owner: Value, name: str, arguments: Arguments, node: cst.Call, env: Env) -> Value:
    """A method of a string or a path."""
    if name in ("resolve", "absolute"):
        return compute(PurePosixPath, _absolute(owner, env))
    if name in ("open", "read_text"):
        return OpenFile(owner) if name == "open" else config_files.text_of(owner, env)
    if name in listings.METHODS and not isinstance(owner, str):
        return listings.from_method(owner, name, arguments, node, env)
    if isinstance(owner, Unknown):
        if date := dates.from_method(owner, name, arguments, not_followed(node)):
            return date
        if name == "zfill":
            padded = compute(
                lambda text, width: text.zfill(min(width, 999)), owner, arguments.get(0)
            )
            is_whole = owner.pattern is None or len(owner.pattern.parts) == 1
            guess = best_guess(padded)
            return replace(owner, guess=guess, pattern=owner.pattern if is_whole else None)
    if name == "zfill" and isinstance(width := arguments.get(0), int) and width < 1000:
        return compute(lambda text: text.zfill(width), owner)
    if name not in looks.TEXT_METHODS and name not in _PATH_METHODS:
        return not_followed(node)
    keywords = list(arguments.keywords)

    def run(receiver: Any, *values: Any) -> object:
        split = len(values) - len(keywords)
        target = PurePosixPath(receiver) if name in _PATH_METHODS else receiver
        return getattr(target, name)(
            *values[:split], **dict(zip(keywords, values[split:], strict=True))
        )

    given = (each.value() for each in (*arguments.positional, *arguments.keywords.values()))
    result = arguments.rest or compute(run, owner, *given)
    # What an unknown text takes out of another cannot be shown as a hole.
    is_cut = name not in ("format", "join", *_PATH_METHODS) and isinstance(
        arguments.get(0), Unknown
    )
    return replace(result, pattern=None) if is_cut and isinstance(result, Unknown) else result
