"""Values that a job gets when it runs. They are unknown until `--define` gives them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import libcst as cst

from sparklint.evaluate.calls import functions
from sparklint.evaluate.constants import compute
from sparklint.evaluate.libraries import command_line, config_files, defines
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    NO_GUESS,
    Arguments,
    Entry,
    External,
    Guess,
    Input,
    Items,
    Key,
    Unknown,
    Value,
    best_guess,
    entry,
    from_python,
)
from sparklint.source.dependencies import dependencies
from sparklint.source.module import Module
from sparklint.source.syntax import called_name, dotted, receiver_of


def given(env: Env, name: str, kind: str, default: Guess = NO_GUESS, *spellings: str) -> Value:
    for spelling in (name, *spellings):
        if (text := defines.defined(spelling, env)) is not None:
            return _like(default, text)
    reason = f"`{name}` ({kind}) is only known at run time"
    value = Unknown(reason, (Input(name, kind, file=env.frame.module.path),), names=(name,))
    return value if default is NO_GUESS else with_default(value, entry(default))


def _like(default: Guess, text: str) -> Value:
    """A define is text, unless the code's default shows another type."""
    if isinstance(default, bool):
        return config_files.as_boolean(text)
    if isinstance(default, Items):
        return from_python(text.split(","))
    return (
        compute(type(default), text) if isinstance(default, int | float | PurePosixPath) else text
    )


def with_default(value: Value, default: Entry | None) -> Value:
    if not isinstance(value, Unknown) or len(value.inputs) != 1 or default is None:
        return value
    guess = best_guess(default.value())
    if guess is NO_GUESS:
        return value
    shown = str(guess) if isinstance(guess, CONSTANTS) and guess is not None else None
    return replace(value, inputs=(value.inputs[0]._replace(default=shown),), guess=guess)


def resolved(value: Value, env: Env) -> Value:
    """`os.environ` and `sys.argv` as collections of inputs."""
    if value == External("os.environ"):
        return Unknown("the environment is not known", member=lambda key: _variable(key, env))
    return command_line.words(env) if value == External("sys.argv") else value


def _variable(key: Key, env: Env) -> Value:
    return given(env, str(key), "environment variable")


def expanded(text: str, env: Env) -> Value:
    """With the environment's values for `$NAME` and `${NAME}`."""
    pieces = re.split(r"\$(\w+|\{[^}]*\})", text, flags=re.ASCII)
    parts = (_variable(e.strip("{}"), env) if place % 2 else e for place, e in enumerate(pieces))
    return compute(lambda *texts: "".join(texts), *parts)


def from_call(node: cst.Call, env: Env) -> Value:
    """None if the call asks for no input."""
    name = called_name(node)
    if name in ("parse_args", "parse_known_args") and receiver_of(node):
        return command_line.parsed(node, env)
    if name == "getResolvedOptions":
        return Unknown(
            "the job's arguments are not known",
            member=lambda key: given(env, str(key), "Glue argument"),
        )
    kind = _kind(node, name)
    if kind is None:
        return None
    arguments = functions.arguments(node, env)
    key = arguments.get(0, "key", "name")
    if not isinstance(key, str):
        return Unknown(f"the name of a {kind} is not known")
    default = arguments.find(1, "default", "defaultValue", "default_var")
    value = given(env, key, kind)
    if kind == "widget" and default is None and isinstance(value, Unknown):
        declared = declarations(env, "text", "dropdown", "combobox", "multiselect")
        found = (each for each in declared if each.get(0, "name") == key)
        default = next((each.find(1, "defaultValue") for each in found), None)
    return with_default(value, default)


def _kind(node: cst.Call, name: str | None) -> str | None:
    if name not in ("get", "getenv", "getArgument"):
        return None
    if name != "get":
        return "widget" if name == "getArgument" else "environment variable"
    receiver = receiver_of(node)
    owner = (receiver and dotted(receiver)) or ""
    if re.fullmatch(r".*spark.*\.conf", owner, re.IGNORECASE):
        return "Spark setting"
    return {"widgets": "widget", "Variable": "Airflow variable"}.get(owner.rpartition(".")[2])


def declarations(env: Env, *methods: str) -> Iterator[Arguments]:
    """The arguments of calls such as `add_argument`, here or in the files that this one uses."""

    def modules() -> Iterator[Module]:
        yield env.frame.module
        yield from dependencies(env.frame.module, env.trial.project)

    for module in modules():
        for statement in (each for method in methods for each in module.mentions(method)):
            for call in statement.parsed.calls(*methods):
                if "add_argument" in methods or "widgets" in statement.masked:
                    yield functions.arguments(call, env.trial.before(statement))
