"""Values in the JSON, YAML, TOML and INI files that the code loads."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from sparklint.evaluate import members
from sparklint.evaluate.constants import MAX_ITEMS, compute
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.objects import Ini, OpenFile
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    NO_GUESS,
    Arguments,
    Constant,
    Entry,
    External,
    Items,
    Key,
    Lazy,
    Routes,
    Table,
    Unknown,
    Value,
    best_guess,
    from_python,
    unknown,
)
from sparklint.source.syntax import code_of

if TYPE_CHECKING:
    from configparser import RawConfigParser

MAX_CONFIG_BYTES = 2_000_000
LOADERS = frozenset(
    {
        f"{module}.{name}"
        for module in ("json", "tomllib", "tomli", "toml")
        for name in ("load", "loads")
    }
    | {f"yaml.{name}" for name in ("load", "safe_load", "full_load", "unsafe_load")}
)


def new_ini(name: str, arguments: Arguments) -> Ini | Unknown:
    if arguments.positional or arguments.keywords.keys() - {"interpolation", "allow_no_value"}:
        return Unknown("the config parser has options that are not understood")
    default = None if "Raw" in name else External("basic")
    given = arguments.keyword("interpolation", default)
    if given is None:
        return Ini("none")
    site = arguments.keywords["interpolation"].site if given is not default else None
    kind = code_of(site.node) if site else "BasicInterpolation"
    known = (each for each in ("basic", "extended") if f"{each.title()}Interpolation" in kind)
    return next(map(Ini, known), Unknown("the config parser's interpolation is not understood"))


def text_of(path: Value, env: Env) -> Value:
    env.trial.has_read_file = True
    if isinstance(path, Unknown):
        guess = text_of(path.guess, env) if isinstance(path.guess, str | PurePosixPath) else path
        return Unknown(
            path.reason, path.inputs, best_guess(guess) if guess is not path else NO_GUESS
        )
    if not isinstance(path, str | PurePosixPath):
        return Unknown("the path of a config file is not known")
    project = env.trial.project
    places = [base / path for base in project.bases(env.frame.module)]
    hits = {os.path.realpath(place) for place in places if os.path.isfile(place)}
    name = PurePosixPath(path).name
    if len(hits) != 1:
        return Unknown(f"`{name}` is found in several places" if hits else f"`{name}` is not found")
    return project.remember(("text", *hits), lambda: _read(Path(*hits)))


def _read(file: Path) -> str | Unknown:
    try:
        if file.stat().st_size > MAX_CONFIG_BYTES:
            return Unknown(f"`{file.name}` is too large for a config file")
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return Unknown(f"`{file.name}` cannot be read as UTF-8")


def loaded(loader: str, source: Value, env: Env) -> Value:
    if isinstance(source, OpenFile) or (
        loader == "toml.load" and isinstance(source, str | PurePosixPath)
    ):
        source = text_of(source.path if isinstance(source, OpenFile) else source, env)
    language = loader.partition(".")[0]
    text = best_guess(source)
    value: Value = unknown(source, "a config file is not known")
    if isinstance(text, str):
        value = env.trial.project.remember((language, text), lambda: _parse(language, text))
    if isinstance(source, Unknown) and source.inputs:
        return _under_default(value, source)
    return _defined_by_hand(value, "", env) if isinstance(value, Unknown) else value


def as_namespaces(value: Value) -> Value:
    """With a namespace for each dict."""

    def converted(old: Entry) -> Entry:
        return Entry(Lazy(lambda: as_namespaces(old.value())))

    if isinstance(value, Table):
        entries = {key: converted(each) for key, each in value.entries.items()}
        return replace(value, entries=entries, is_dict=False)
    if isinstance(value, Items):
        return replace(value, entries=tuple(map(converted, value.entries)))
    return value


def _under_default(value: Value, why: Unknown) -> Unknown:
    """A file that is only the default: rules may look inside, a fix may not."""

    def member(key: Key) -> Value:
        return _under_default(
            members.item(value, key) if isinstance(value, Table | Items) else why, why
        )

    guess = NO_GUESS if isinstance(value, Unknown) else value
    return Unknown(why.reason, why.inputs, guess, member=member)


def _defined_by_hand(why: Unknown, prefix: str, env: Env) -> Unknown:
    """Each key of a file that is not there can be given with `--define`."""

    def member(key: Key) -> Value:
        name = f"{prefix}{key}"
        value = runtime.given(env, name, f"setting, as {why.reason}", NO_GUESS, str(key))
        if not isinstance(value, Unknown):
            return value
        return replace(value, member=_defined_by_hand(why, f"{name}.", env).member)

    return Unknown(why.reason, member=member)


def _parse(language: str, text: str) -> Value:
    import tomllib

    try:
        if language != "yaml":
            return from_python(json.loads(text) if language == "json" else tomllib.loads(text))
        import yaml

        try:
            document = yaml.safe_load(text)
            return from_python(document, _twins(document) if "*" in text else None)
        except yaml.YAMLError:
            pass
    except (ValueError, RecursionError):
        pass
    return Unknown(f"a config file is not valid {language.upper()}")


def _twins(document: object) -> dict[int, Routes]:
    """By `id`, the places of each dict or list that aliases put in more than one."""
    places: list[tuple[object, tuple[str | None, ...]]] = [(document, ())]
    found = defaultdict(list)
    for value, route in islice(places, MAX_ITEMS):
        if isinstance(value, dict | list):
            found[id(value)].append(route)
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            places += ((each, (*route, k if isinstance(k, str) else None)) for k, each in parts)
    return {key: tuple(dict.fromkeys(routes)) for key, routes in found.items() if len(routes) > 1}


def after_ini_call(ini: Ini, method: str, arguments: Arguments, env: Env) -> Ini | Unknown:
    source = arguments.get(0, "filenames", "f", "string")
    if method == "options":
        return ini
    if method not in ("read", "read_file", "read_string"):
        return Unknown(f"the config is changed by `.{method}()`")
    for each in (
        [item.value() for item in source.entries] if isinstance(source, Items) else [source]
    ):
        path = each.path if isinstance(each, OpenFile) else each
        text = each if method == "read_string" else text_of(path, env)
        if isinstance(text, str):
            ini = replace(ini, texts=(*ini.texts, text))
        else:
            # The missing file may override any value read so far. Rules go by those.
            why = unknown(text, "a config file is not known")
            missing = _under_default(why, why) if why.inputs else _defined_by_hand(why, "", env)
            ini = replace(ini, texts=ini.texts if env.trial.is_for_rules else (), missing=missing)
    return ini


def section(ini: Ini, name: Key) -> Value:
    import configparser

    if not isinstance(name, str):
        return unknown(name, "the name of a section is not known")
    rest = members.item(ini.missing, name) if ini.missing else None
    try:
        parser = _parser(ini)
        keys = list(parser[name]) if name in parser else []
    except configparser.Error:
        return Unknown("a config file is not valid INI")

    def value(key: str) -> Entry:
        def get() -> Value:
            try:
                return parser[name][key]
            except configparser.Error:
                return Unknown(f"the setting `{key}` cannot be interpolated")

        return Entry(get)

    entries = {key: value(key) for key in keys}
    known = dict[Constant, Entry](entries.items())
    return Table(known, rest if isinstance(rest, Unknown) else None, True, is_dict=False)


def _parser(ini: Ini) -> RawConfigParser:
    import configparser

    kinds = {
        "basic": configparser.BasicInterpolation,
        "extended": configparser.ExtendedInterpolation,
    }
    interpolation = kinds.get(ini.interpolation, configparser.Interpolation)()
    parser = configparser.ConfigParser(interpolation=interpolation, allow_no_value=True)
    for text in ini.texts:
        parser.read_string(text)
    return parser


def ini_value(ini: Ini, method: str, arguments: Arguments) -> Value:
    if method == "sections":
        return _section_names(ini)
    found = section(ini, arguments.get(0, "section"))
    if method == "items" and arguments.find(0, "section"):
        return members.view(found, method) if isinstance(found, Table) else found
    if method not in ("get", "getboolean", "getint"):
        return Unknown(f"the result of the config's `.{method}()` is not known")
    value = members.item(found, arguments.get(1, "option"), arguments.keywords.get("fallback"))
    return {"getboolean": as_boolean(value), "getint": compute(int, value)}.get(method, value)


def _section_names(ini: Ini) -> Value:
    import configparser

    try:
        return Unknown(ini.missing.reason) if ini.missing else from_python(_parser(ini).sections())
    except configparser.Error:
        return Unknown("a config file is not valid INI")


def as_boolean(value: Value) -> Value:
    return compute(lambda text: str(text).lower() in ("1", "yes", "true", "on"), value)
