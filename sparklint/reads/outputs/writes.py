"""The paths that a job writes."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import libcst as cst

from sparklint.evaluate.calls import functions
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    HOLE,
    WRITER,
    Arguments,
    External,
    Items,
    Unknown,
    Value,
    best_guess,
)
from sparklint.reads.outputs import shell
from sparklint.reads.program import calls_named, on_each_path
from sparklint.source.location import Site, line_name
from sparklint.source.module import Module, Statement
from sparklint.source.notebooks.other_code import other_code
from sparklint.source.project import Project
from sparklint.source.reader_api import BUILDERS
from sparklint.source.syntax import called_name, dotted, receiver_of, whole_code

_SPARK_WRITES = ("csv", "json", "xml", "save", "text", "parquet", "orc", "start", "saveAsTable")
_COPIES = (
    *("copy", "copy2", "copyfile", "copytree", "move", "rename", "renames", "replace"),
    *("cp", "mv", "fastcp", "symlink", "link"),
)
_TO_FIRST = (
    *("to_csv", "to_json", "to_xml", "write_csv", "write_json", "write_ndjson", "sink_csv"),
    *("savetxt", "saveAsTextFile", "extractall", "download_to_filename", "FileHandler"),
)
_TO_SECOND = ("unpack_archive", "extract", "urlretrieve", "download", "copyToLocalFile")
_TO_LAST = ("download_file", "fget_object")
_TO_RECEIVER = ("write_text", "write_bytes", "symlink_to", "hardlink_to")
_TO_FOLDER = ("NamedTemporaryFile", "mkstemp", "mkdtemp")
_UNPACKS = ("extractall", "extract", "unpack_archive")
COMMANDS = ("run", "call", "check_call", "check_output", "Popen", "system", "popen", "getoutput")
_TARGET_KEYWORDS = (
    *("path", "path_or_buf", "file", "fname", "filename", "Filename", "file_path", "dst"),
    *("target", "extract_dir", "out", "output"),
)
_DISTINCT = (*_TO_FIRST, *_TO_SECOND, *_TO_LAST, *_TO_RECEIVER, *_TO_FOLDER, "put", "open")
# A bare `to_json(...)` is Spark's function on a column.
_MAY_WRITE = re.compile(
    rf"(?:\.[\s\\]*(?:{'|'.join(_SPARK_WRITES)}|to_\w+)"
    rf"|\b(?:{'|'.join(each for each in _DISTINCT if not each.startswith('to_'))}))\s*\("
)
KNOWN_CALLS = frozenset((*_SPARK_WRITES, *_DISTINCT, *_COPIES, *COMMANDS))
"""Those of which it is known what they write."""
# One that starts with a word written out is not evaluated, which takes long in a framework.
_HIDDEN_COMMAND = re.compile(r"""(?:subprocess|os)\.\w+\((?![\s\[(]*f?["']\w)""")
_FILE_LIBRARY = re.compile(r"\b(?:shutil|fs|os)\.")
_ONE_ARGUMENT = re.compile(r"\.(?:replace|rename)\s*\((?:[^(),]|\([^()]*\))*,?\s*\)")
SQL_WRITE = r"""(?i)overwrite\s+(?:local\s+)?directory\s+\\?["']([^"'\\]+)"""
SHELL_MAGIC = re.compile(r"\s*(?:!+|%+(?:sh|bash|sx|system|fs|script)\b|%(?=cp |mv ))")


class Write(NamedTuple):
    path: str
    place: str
    """For messages."""


def plain_writes(module: Module, project: Project) -> list[Write]:
    """As far as their paths are known without a caller."""
    return [*(each for _, each in _writes_in(module, project)), *_magic_writes(module, project)]


def file_writes(module: Module, project: Project) -> list[Write]:
    """Without those of the commands that it runs."""
    found = _writes_in(module, project)
    return [each for site, each in found if called_name(site.node) not in COMMANDS]


def helper_writes(modules: list[Module], path: str, project: Project) -> Iterator[Write]:
    """Those that a caller may aim at `path`. Calls from other programs do not count."""
    program = frozenset(modules)
    for module in modules:
        for parts, sites in _open_ended(module, project).items():
            if all(part in path for part in parts):
                yield from (each for site in sites for each in _written(site, program, project))


def blind_steps(modules: list[Module], project: Project) -> Iterator[Site]:
    """Commands of which no word is known, and copies or downloads to a place that is not."""

    def words(call: cst.Call, env: Env) -> list[Value]:
        env.trial.caller_modules = frozenset(modules)
        command = _command(functions.arguments(call, env))
        return [e.value() for e in command.entries] if isinstance(command, Items) else [command]

    for site in (each for module in modules for each in _commands_in(module)):
        is_hidden = _HIDDEN_COMMAND.match(whole_code(site.node))
        if is_hidden and {*map(path_text, on_each_path(site, words, project))} <= {None, HOLE}:
            yield site
    writes = (each for module in modules for each in _writes_in(module, project))
    for site in dict.fromkeys(site for site, write in writes if write.path == HOLE):
        is_staging = called_name(site.node) in (*_COPIES, *_TO_SECOND, *_TO_LAST, *_UNPACKS)
        is_staging |= called_name(site.node) in COMMANDS and shell.stages(site.statement.text)
        if is_staging and HOLE in (e.path for e in _written(site, frozenset(modules), project)):
            yield site


def _commands_in(module: Module) -> Iterator[Site]:
    if module.holds(r"subprocess|\bos\b.*\b(?:system|popen)\b|get_ipython"):
        yield from calls_named(module, COMMANDS)


def _open_ended(module: Module, project: Project) -> dict[tuple[str, ...], dict[Site, None]]:
    """The calls whose path is partly known, by the known parts."""

    def find() -> dict[tuple[str, ...], dict[Site, None]]:
        found: dict[tuple[str, ...], dict[Site, None]] = {}
        for site, write in _writes_in(module, project):
            if HOLE in write.path:
                parts = tuple(part.strip("/") for part in write.path.split(HOLE))
                found.setdefault(parts, {})[site] = None
        return found

    return project.remember(("open-ended writes", module), find)


def _writes_in(module: Module, project: Project) -> list[tuple[Site, Write]]:
    def find() -> list[tuple[Site, Write]]:
        names = _SPARK_WRITES + _DISTINCT if ".write" in module.text else _DISTINCT
        sites = [*calls_named(module, names, _MAY_WRITE)]
        sites += calls_named(module, _COPIES, _sign_of_copy(module))
        sites += _commands_in(module)
        if module.holds(r"(?i)overwrite\s+(?:local\s+)?directory"):
            sites += calls_named(module, ("sql",))
        if ".write" in module.text:
            sites += filter(None, map(_call_of_result, calls_named(module, ("getattr",))))
        return [(site, each) for site in sites for each in _written(site, frozenset(), project)]

    return project.remember(("writes in", module), find)


def _call_of_result(site: Site) -> Site | None:
    above = next(iter(site.statement.parsed.ancestors(site.node)), None)
    is_called = isinstance(above, cst.Call) and above.func is site.node
    return Site(site.statement, above) if above and is_called else None


def _written(site: Site, callers: frozenset[Module], project: Project) -> list[Write]:
    def look(call: cst.Call, env: Env) -> list[Write]:
        env.trial.caller_modules = callers
        return [Write(path, line_name(site.statement)) for path in _targets(call, env)]

    return project.remember(("writes", site, callers), lambda: on_each_path(site, look, project))


def _root(node: cst.BaseExpression, env: Env) -> Value:
    while called_name(node) in BUILDERS and (inner := receiver_of(node)):
        node = inner
    return env.evaluate(node)


def _sign_of_copy(module: Module) -> re.Pattern[str]:
    """Text, dicts and DataFrames have methods of the same names."""
    if module.holds(r"from (?:shutil|os) import|import shutil as"):
        return re.compile("")
    signs = [_FILE_LIBRARY, _ONE_ARGUMENT] if "pathlib" in module.text else [_FILE_LIBRARY]
    return re.compile("|".join(each.pattern for each in signs))


def _targets(call: cst.Call, env: Env) -> list[str]:
    name, receiver = called_name(call), receiver_of(call)
    if isinstance(call.func, cst.Call) and call.func.args:  # `getattr(df.write, format)(path)`
        name, receiver = "save", call.func.args[0].value
    if name in _SPARK_WRITES and (root := receiver and _root(receiver, env)) is not WRITER:
        inputs = root.inputs if isinstance(root, Unknown) else ()
        # A caller may pass a writer.
        return [HOLE] if any(each.kind.startswith("parameter") for each in inputs) else []
    if name == "sql":
        return re.findall(SQL_WRITE, path_text(functions.arguments(call, env).get(0)) or "")
    if name in COMMANDS:
        return _command_targets(functions.arguments(call, env))
    path = _target(call, env)
    by_default = path.guess if isinstance(path, Unknown) and isinstance(path.guess, str) else None
    return [text for each in (path, by_default) if (text := path_text(each)) is not None]


def _target(call: cst.Call, env: Env) -> Value:
    assert env.at
    name, receiver = called_name(call), receiver_of(call)
    arguments = functions.arguments(call, env)
    if name == "open":
        is_method = receiver is not None and _is_mode_to_write(arguments.get(0, "mode"))
        if (
            receiver
            and is_method
            and isinstance(own := env.evaluate(receiver), PurePosixPath | Unknown)
        ):
            return own
        return (
            arguments.get(0, *_TARGET_KEYWORDS)
            if _is_mode_to_write(arguments.get(1, "mode"))
            else None
        )
    if name in _TO_FOLDER:
        return arguments.keyword("dir")
    if name in _TO_RECEIVER:
        return env.evaluate(receiver) if receiver else None
    if name in _COPIES and receiver and len(call.args) == 1:
        return arguments.get(0, "target") if name in ("replace", "rename") else None
    if name in _COPIES and receiver and not _is_file_library(receiver, env):
        return None
    if name == "put" and "fs.put" not in env.at.masked:
        return None
    if name in _UNPACKS and not env.at.module.holds("(?i)zip|tarfile|7z|rarfile|shutil"):
        return None
    if name in _COPIES and env.at.module.holds("_jvm|_gateway") and len(call.args) == 2:
        wrapped = call.args[1].value  # In Hadoop's `Path(...)`.
        if isinstance(wrapped, cst.Call) and len(wrapped.args) == 1:
            return env.evaluate(wrapped.args[0].value)
    is_pyarrow = name == "write_csv" and len(arguments.positional) > 1
    position = 1 if name in _COPIES or name in _TO_SECOND or is_pyarrow else 0
    if name == "saveAsTable":
        position = len(arguments.positional)
    if name in _TO_LAST:
        position = len(arguments.positional) - (not arguments.keywords.keys() & _TARGET_KEYWORDS)
    path = arguments.get(
        max(position, 0), *_TARGET_KEYWORDS, default="." if name in _UNPACKS else None
    )
    while path is None and isinstance(receiver, cst.Call):
        option = functions.arguments(receiver, env)
        is_path = called_name(receiver) == "option" and option.get(0) == "path"
        path, receiver = option.get(1) if is_path else option.keyword("path"), receiver_of(receiver)
    return path


def _is_file_library(node: cst.BaseExpression, env: Env) -> bool:
    if (dotted(node) or "").endswith(("shutil", "fs")):
        return True
    return env.evaluate(node) in (External("os"), External("shutil"))


def _is_mode_to_write(mode: Value) -> bool:
    if isinstance(mode, Unknown):
        return not isinstance(mode.guess, str) or _is_mode_to_write(mode.guess)
    return isinstance(mode, str) and re.fullmatch(r"[rbt]*[wax+][bt+]*", mode) is not None


def path_text(path: Value) -> str | None:
    if isinstance(path, Unknown):
        return path.partial or HOLE
    return str(path) if isinstance(path, str | PurePosixPath) else None


def _command(arguments: Arguments) -> Value:
    command = arguments.get(0, "args", "command", "cmd")
    return guess if isinstance(guess := best_guess(command), Items) else command


def _command_targets(arguments: Arguments) -> list[str]:
    command, folder = _command(arguments), path_text(arguments.keyword("cwd")) or ""
    if isinstance(command, Items):
        words = [path_text(each.value()) or HOLE for each in command.entries]
        return list(shell.command_targets(words, folder))
    script = path_text(command) if isinstance(command, str | Unknown) else None
    return [HOLE] if script == HOLE else list(shell.script_targets(script or "", folder))


def _magic_writes(module: Module, project: Project) -> Iterator[Write]:
    """From a notebook's `!` lines, and its shell, SQL and `%%writefile` cells."""
    if not module.is_notebook:
        return
    for query in (each.text for each in module.source.cells if each.language == "sql"):
        yield from (Write(each, module.path.name) for each in re.findall(SQL_WRITE, query))
    for statement in (each for code in module.codes for each in code.statements):
        if statement.keyword == "%" and (magic := SHELL_MAGIC.match(statement.text)):
            for line in _filled(statement.text[magic.end() :], statement, project):
                yield from (
                    Write(each, line_name(statement)) for each in shell.script_targets(line)
                )
    for cell in other_code(module.source):
        if magic := SHELL_MAGIC.match(cell):
            script = cell[magic.end() :]
            yield from (Write(each, module.path.name) for each in shell.script_targets(script))
        elif saved := re.match(r"\s*%%(?:write)?file +(?:-\S+ +)?(\S+)", cell):
            yield Write(saved[1], module.path.name)


def _filled(line: str, statement: Statement, project: Project) -> list[str]:
    """IPython puts in Python's variables for `{name}` and `$name`."""

    def look(_: cst.Call, env: Env) -> list[str]:
        def value(found: re.Match[str]) -> str:
            name = found[1] or found[2] or ""
            return (
                path_text(env.evaluate(cst.Name(name))) if name.isidentifier() else None
            ) or HOLE

        return [shell.VARIABLE.sub(value, line)]

    if not shell.VARIABLE.search(line):
        return [line]
    return on_each_path(Site(statement, cst.Call(cst.Name("system"))), look, project) or [line]
