"""Records the schema that each CSV, JSON or XML read of a job infers, for `sparklint fix --from`.

It stands alone: Python 3.8, Spark 3.1, classic or Connect, and nothing from sparklint.
"""

from __future__ import annotations

import ast
import hashlib
import json
import linecache
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, reduce, wraps
from itertools import islice
from types import FrameType, ModuleType
from typing import Any, NamedTuple

FORMAT_KIND = "sparklint recording"
FORMAT_VERSION = 1
FORMATS = ("csv", "json", "xml")

# ---- Guards. sparklint's own prover uses this part too.

# A setting's whole name in a copy of this file would look as if the project might set it.
_SQL = "spark.sql."
_PARSER_POLICY = _SQL + "legacy.timeParserPolicy"
_DATE_FALLBACK = _SQL + "legacy.csv.enableDateTimeParsingFallback"
_IGNORE_CORRUPT = _SQL + "files.ignoreCorruptFiles"
GUARD_SETTINGS = (_PARSER_POLICY, _DATE_FALLBACK, _IGNORE_CORRUPT)

_WHEN_THE_DATA_FAILS = {
    "mode": (
        "today's data has a malformed row{cause}. Repair the row, or set the option that"
        " reads it, such as escape or multiLine"
    ),
    "enforceSchema": (
        "a header differs from the column names{cause}. Give every file the same header,"
        " with no blank or repeated name"
    ),
    "dateFormat": "today's data has a date in another format{cause}. Set dateFormat",
}
_FOR_JSON_AND_XML = "today's data has a malformed record or value{cause}. Repair it"


class Parsing(NamedTuple):
    """All that decides how Spark parses a read's data."""

    format: str
    options: Mapping[str, str]
    """Keys in lower case."""
    settings: Mapping[str, str]
    spark_version: str

    def is_on(self, option: str, setting: str = "") -> bool:
        """An option beats the setting that gives its default."""
        return self.options.get(option.lower(), self.settings.get(setting, "")).lower() == "true"


class Guards(NamedTuple):
    kept: dict[str, str]
    lost: dict[str, str]
    """Each with the reason."""


class RowsDiffer(Exception):
    """Even with no guard, the inferred schema does not give today's rows."""


def possible_guards(parsing: Parsing, schema: Mapping[str, Any]) -> Guards:
    """What the options, the settings and the version allow, before any data is read."""
    is_csv = parsing.format == "csv"
    wanted = {"enforceSchema": "false"} if is_csv and parsing.is_on("header") else {}
    wanted["mode"] = "FAILFAST"
    if is_csv and any(field["type"] == "date" for field in schema["fields"]):
        wanted["dateFormat"] = parsing.options.get("dateformat") or "yyyy-MM-dd"
    lost = _defeated(parsing)
    for name, guard in wanted.items():
        value = parsing.options.get(name.lower(), guard)
        if value.lower() != guard.lower():
            lost[name] = f"the read sets {name}={value}. Remove that option to get the guard"
    corrupt = parsing.options.get("columnnameofcorruptrecord", "_corrupt_record")
    if is_csv and any(field["name"] == corrupt for field in schema["fields"]):
        reserved = "Spark reserves a column's name. Set columnNameOfCorruptRecord to another"
        lost.update(dict.fromkeys(wanted, reserved))
    if "mode" in lost:
        lost.setdefault("dateFormat", "it only stops a read that has mode=FAILFAST")
    return Guards(
        {name: guard for name, guard in wanted.items() if name not in lost},
        {name: lost[name] for name in wanted if name in lost},
    )


def _defeated(parsing: Parsing) -> dict[str, str]:
    """The guards that Spark would refuse, or accept and then not act on."""
    why = {}
    if parsing.is_on("ignoreCorruptFiles", _IGNORE_CORRUPT):
        drops = "with ignoreCorruptFiles, Spark drops a file that fails it. Turn that off"
        why["enforceSchema"] = drops
        if parsing.format == "xml" or (parsing.format == "json" and parsing.is_on("multiLine")):
            why["mode"] = drops
    if parsing.is_on("mergeSchema"):
        why["enforceSchema"] = "with mergeSchema, headers are meant to differ. Remove that option"
    if "rescueddatacolumn" in parsing.options:
        why["mode"] = "with rescuedDataColumn, a value of another type does not stop the read"
    if "badrecordspath" in parsing.options:
        why["mode"] = "Databricks refuses mode beside badRecordsPath"
    cuts = "Spark cuts the time off a timestamp in a date column"
    if parsing.is_on("enableDateTimeParsingFallback", _DATE_FALLBACK):
        why["dateFormat"] = f"with enableDateTimeParsingFallback, {cuts}. Turn that off"
    if parsing.settings.get(_PARSER_POLICY, "").upper() == "LEGACY":
        why["dateFormat"] = f"with {_PARSER_POLICY}=LEGACY, {cuts}. Remove that setting"
    if tuple(map(int, re.findall(r"\d+", parsing.spark_version)[:2])) < (3, 4):
        why["dateFormat"] = f"before 3.4, {cuts}"
    return why


def find_guards(
    parsing: Parsing,
    schema: Mapping[str, Any],
    objection: Callable[[dict[str, str]], str | None],
    check_today: Callable[[], None],
) -> Guards:
    """The guards with which a read with this schema still gives today's DataFrame.

    `objection` tries the read with added options. It gives None if the rows are today's, and
    otherwise the cause, which may be empty. `check_today` raises if today's read fails as well.
    """
    kept, lost = possible_guards(parsing, schema)
    to_add = {name: guard for name, guard in kept.items() if name.lower() not in parsing.options}
    if objection(to_add) is None:
        return Guards(kept, lost)
    check_today()
    passing: dict[str, str] = {}
    # One on top of another. The likeliest to fail comes last.
    for name in sorted(to_add, key=lambda name: name == "mode"):
        cause = objection({**passing, name: to_add[name]})
        if cause is None:
            passing[name] = to_add[name]
        else:
            reason = _WHEN_THE_DATA_FAILS[name] if parsing.format == "csv" else _FOR_JSON_AND_XML
            lost[name] = reason.format(cause=cause and f" ({cause})")
    cause = None if passing else objection({})
    if cause is not None:
        raise RowsDiffer(cause)
    return Guards({name: guard for name, guard in kept.items() if name not in lost}, lost)


class Comparison:
    """Compares rewritten reads with today's, whose rows it reads once at most."""

    def __init__(self, today: Any, parallel: bool) -> None:
        self._today = today
        self._parallel = parallel
        self._digest_today: tuple[Any, ...] | None = None

    def check_today(self) -> None:
        """Read every row as the job does today."""
        self._digest_today = self._digest_today or self.digests(self._today)[0]

    def has_same_schema(self, rewritten: Any) -> bool:
        return bool(rewritten.schema.jsonValue() == self._today.schema.jsonValue())

    def is_same(self, rewritten: Any) -> bool:
        if not self.has_same_schema(rewritten):
            return False
        if self._digest_today is None:
            digest, self._digest_today = self.digests(rewritten, self._today)
        else:
            (digest,) = self.digests(rewritten)
        return digest == self._digest_today

    def digests(self, *frames: Any) -> list[tuple[Any, ...]]:
        """For each frame, its row count and a sum of row hashes. All of them take one job."""
        totals = []
        for number, frame in enumerate(frames):
            # Spark parses only the columns that a query needs, and the hash needs them all.
            hashes = frame.selectExpr("xxhash64(*) AS h")
            hashes = hashes if self._parallel else hashes.coalesce(1)  # Saves a shuffle.
            totals.append(hashes.selectExpr(str(number), "count(h)", "sum(CAST(h AS DECIMAL(38)))"))
        rows = reduce(lambda first, second: first.union(second), totals).collect()
        return [tuple(row[1:]) for row in sorted(rows)]


# ---- Secrets. Only what is known to be harmless is stored.

HIDDEN = "***"
PATH_OPTIONS = ("basepath", "badrecordspath", "rowvalidationxsdpath", "sourcearchivedir")
_HARMLESS_OPTIONS = frozenset(
    """
    allowbackslashescapinganycharacter allowcomments allownonnumericnumbers allownumericleadingzero
    allownumericleadingzeros allowsinglequotes allowunquotedcontrolchars allowunquotedfieldnames
    arrayelementname attributeprefix charset chartoescapequoteescaping cleansource codec
    columnnameofcorruptrecord columnpruning comment compression dateformat declaration delimiter
    discardcachedinputratio dropfieldifallnull emptyvalue enabledatetimeparsingfallback encoding
    enforceschema escape escapequotes excludeattribute explodeembeddedarray extension
    failonunknownfields filenameonly header ignorecorruptfiles ignoredpathsegmentregex
    ignoreinvalidpartitionpaths ignoreleadingwhitespace ignoremissingfiles ignorenamespace
    ignorenullfields ignoresurroundingspaces ignoretrailingwhitespace indent inferschema
    infertimestamp inputbuffersize latestfirst linesep locale maxbytespertrigger maxcachedfiles
    maxcharspercolumn maxcolumns maxfileage maxfilespertrigger maxmalformedlogperpartition
    mergeschema mode modifiedafter modifiedbefore multiline nanvalue negativeinf nullvalue parserlib
    pathglobfilter positiveinf preferdate prefersdecimal pretty primitivesasstring quote quoteall
    readercasesensitive recursivefilelookup rescueddatacolumn roottag rowtag samplingratio sep
    singlevariantcolumn skiprows sortkeys timeformat timestampformat timestampntzformat timezone
    treatemptyvaluesasnulls unescapedquotehandling uselegacyxmlparser useunsaferow validatename
    valuetag wildcardcolname writenonasciicharacterascodepoint
    """.split()  # noqa: SIM905
)


def without_secrets(path: str) -> str:
    """Hides a URL's user part and query. Azure has its container in the user's place."""
    scheme, slashes, rest = path.partition("://")
    if not slashes:
        return path
    rest = re.sub(r"(?s)\?(?=[^/]*=).*", "?" + HIDDEN, rest)
    user, at, host = rest.rpartition("@")
    first = rest.partition("/")[0]
    has_password = re.match(r"[^@:]*:(?!\d+$)", first)  # A password may hold a slash.
    is_container = scheme.lower() in ("abfs", "abfss", "wasb", "wasbs", "oci")
    if at and user and (has_password or ("@" in first and not is_container)):
        rest = f"{HIDDEN}@{host}"
    return f"{scheme}://{rest}"


def stored_options(options: Mapping[str, str]) -> dict[str, str | None]:
    """None stands for a value that may be a secret. Options for Hadoop are left out."""
    stored: dict[str, str | None] = {}
    for key, value in sorted(options.items()):
        if key in PATH_OPTIONS:
            stored[key] = without_secrets(value)
        elif key != "path" and not key.startswith(("fs.", "spark.hadoop.")):
            stored[key] = value if key in _HARMLESS_OPTIONS or value in ("true", "false") else None
    return stored


# ---- Where in the code. Code may hold secrets, so only digests of it are stored.
# Stored recordings depend on every detail of these digests.

_LOOKUP_HELPER = re.compile(r"_?read_known(_?\d+)?")
_MADE_UP_FILE = re.compile(r"^<|[/\\]\.?(ipykernel|xpython)(_\d+|[/\\]\d+)[/\\]")
_TEST_RUNNERS = ("_pytest.runner", "_pytest.python", "unittest.case", "behave.runner")
_MOST_CELLS = 100
_MOST_CALLERS = 30


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:length]


def cell_digest(text: str) -> str:
    """Blind to layout and comment lines, and too short for a password to be guessed from it."""
    lines = ("".join(line.split()) for line in text.splitlines())
    return _digest("".join(line for line in lines if not line.startswith("#")), 4)


def _words(node: ast.AST) -> Iterator[str]:
    """The same on every Python version, however the code is laid out or quoted."""
    if isinstance(node, ast.Constant):
        if node.value != "":
            yield _digest(ascii(node.value), 4)
    elif isinstance(node, ast.operator):
        yield type(node).__name__
    else:
        yield from (getattr(node, f) for f in ("id", "attr", "arg") if getattr(node, f, None))
        for child in ast.iter_child_nodes(node):
            yield from _words(child)


def _called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def call_digests(call: ast.Call) -> tuple[str, str]:
    """Of a read's whole chain of calls, and of its path alone. A lookup changes neither."""
    if _LOOKUP_HELPER.fullmatch(_called_name(call)) and len(call.args) > 1:
        keywords = [each for each in call.keywords if each.arg != "chain"]
        call = ast.Call(call.args[1], call.args[2:], keywords)
    path = call.args[:1] or [each.value for each in call.keywords if each.arg == "path"]
    path_words = [_called_name(call), *(word for each in path for word in _words(each))]
    return _digest(" ".join(_words(call)), 12), _digest(" ".join(path_words), 12)


@lru_cache(maxsize=16)
def _calls_in(source: str) -> list[tuple[ast.Call, str]]:
    """In the order of the text, each with the classes and functions around it."""
    found = []
    try:
        pending: list[tuple[ast.AST, str]] = [(ast.parse(source), "")]
    except (SyntaxError, ValueError):
        return []
    while pending:
        node, scope = pending.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            scope = f"{scope}.{node.name}".lstrip(".")
        elif isinstance(node, ast.Call):
            found.append((node, scope))
        pending += [(child, scope) for child in ast.iter_child_nodes(node)]
    return sorted(found, key=lambda each: (each[0].end_lineno, each[0].end_col_offset))


def _running_calls(frame: FrameType, source: str, name: str) -> list[dict[str, Any]]:
    """The call that the frame is making. Before Python 3.11, all that its line could mean."""
    named = [each for each in _calls_in(source) if _called_name(each[0]) == name]
    found = [each for each in named if frame.f_lineno in (each[0].lineno, each[0].func.end_lineno)]
    if hasattr(frame.f_code, "co_positions"):
        _, line, _, column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
        exact = [c for c in named if (c[0].end_lineno, c[0].end_col_offset) == (line, column)]
        found = exact or found
    calls = []
    for call, scope in found:
        text, path = call_digests(call)
        twins = [c for c, around in named if around == scope and call_digests(c)[0] == text]
        place = {"scope": scope, "index": twins.index(call), "count": len(twins)}
        calls.append({"text": text, "path": path, **place})
    return calls


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _file_of(frame: FrameType) -> str | None:
    name = frame.f_code.co_filename
    return None if _MADE_UP_FILE.search(name) else os.path.abspath(name).replace(os.sep, "/")


def _place(stack: list[FrameType], method: str) -> dict[str, Any]:
    frame, *above = stack
    if _LOOKUP_HELPER.fullmatch(frame.f_code.co_name) and above:
        method = frame.f_code.co_name
        frame, *above = above
    linecache.checkcache(frame.f_code.co_filename)
    source = "".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals))
    file = _file_of(frame)
    # IPython's list of the cells that have run tells notebooks apart, which have no file name.
    history = [] if file else frame.f_globals.get("_ih", [])[-_MOST_CELLS:]
    return {
        "file": file,
        "line": frame.f_lineno,
        "function": frame.f_code.co_name,
        "calls": _running_calls(frame, source, method),
        "cell": cell_digest(source) if source else None,
        "earlier_cells": sorted({cell_digest(cell) for cell in history if cell}),
        "callers": list(dict.fromkeys(filter(None, map(_file_of, above))))[:_MOST_CALLERS],
    }


def _is_in_test(stack: list[FrameType], outer_test: str | None) -> bool:
    main = sys._current_frames().get(threading.main_thread().ident or 0)
    is_under_runner = any(_module_of(each) in _TEST_RUNNERS for each in [*stack, *_outwards(main)])
    return is_under_runner or os.environ.get("PYTEST_CURRENT_TEST", outer_test) != outer_test


def _is_in_pipeline(stack: list[FrameType]) -> bool:
    """Whether a declarative pipeline is running this code, or this code defines one."""
    packages = ("dlt", "pyspark.pipelines")
    modules = [sys.modules[name] for name in packages if hasattr(sys.modules.get(name), "table")]
    names = ("table", "view", "materialized_view")
    marks = {id(getattr(module, name, module)) for name in names for module in modules}
    marks |= set(map(id, modules))
    return bool(marks) and any(
        (_module_of(frame) + ".").startswith(("dlt.", "pyspark.pipelines."))
        or not marks.isdisjoint(map(id, list(frame.f_globals.values())))
        for frame in stack
    )


# ---- The proof of one read, on the job's own Spark.

SETTINGS = (
    *GUARD_SETTINGS,
    _SQL + "caseSensitive",
    _SQL + "columnNameOfCorruptRecord",
    _SQL + "legacy.allowNegativeScaleOfDecimal",
    _SQL + "legacy.json.allowEmptyString.enabled",
    _SQL + "legacy.json.enableDateTimeParsingFallback",
    _SQL + "session.timeZone",
    _SQL + "timeType.enabled",
    _SQL + "timestampType",
)
_PLACEHOLDER = "sparklint_placeholder"
_signalled: list[BaseException] = []


class _Read:
    """One read as Spark received it, which can be made again with a schema or more options."""

    def __init__(
        self, session: Any, source: str, paths: Sequence[str], options: Mapping[str, str]
    ) -> None:
        self.session, self.source, self.options = session, source, dict(options)
        self.paths = [*paths, *([self.options.pop("path")] if "path" in options else [])]
        settings = {}
        for key in sorted(SETTINGS):
            with suppress(Exception):  # This Spark does not have it, or hides it.
                settings[key] = session.conf.get(key)
        settings = {key: value for key, value in settings.items() if isinstance(value, str)}
        self.parsing = Parsing(_format_name(source), self.options, settings, session.version)

    def load(self, added: Mapping[str, str], schema: Any = None, source: str = "") -> Any:
        reader = self.session.read.format(source or self.source)
        reader = reader if schema is None else reader.schema(schema)
        for key, value in {**self.options, **{k.lower(): v for k, v in added.items()}}.items():
            reader = reader.option(key, value)
        return reader.load(self.paths)

    def size_and_age(self, today: Any, may_act: bool) -> tuple[int | None, Any]:
        with suppress(Exception):  # Without Connect, the plan has the size already.
            return int(str(today._jdf.queryExecution().analyzed().stats().sizeInBytes())), None
        with suppress(Exception):
            if may_act:
                files = self.load({}, source="binaryFile")  # It opens none of them.
                size, age = files.selectExpr("sum(length)", "max(modificationTime)").collect()[0]
                return int(size or 0), str(age)
        return None, None

    def prove(self, today: Any, may_act: bool) -> dict[str, Any]:
        partitions = self.load({}, f"{_PLACEHOLDER} string").columns[1:]
        schema = type(today.schema)([f for f in today.schema if f.name not in partitions])
        found = {"schema": schema.jsonValue(), "partition_columns": partitions}
        found.update(guards=None, rows=None, problem=None)
        comparison = Comparison(today, parallel=True)
        if not schema.fields:
            found["problem"] = "empty-data"
        elif partitions and self._overlaps(comparison, schema, partitions, may_act):
            found["problem"] = "partition-overlap"
        elif may_act:
            found.update(self._guard_pass(comparison, schema))
        return found

    def _overlaps(
        self, comparison: Comparison, schema: Any, partitions: list[str], may_act: bool
    ) -> bool:
        """Whether a partition column is also inside the files."""
        if may_act and self.parsing.format == "csv":
            header = self.load({"recursiveFileLookup": "true", "inferSchema": "false"}).columns
            if {name.lower() for name in header} & {name.lower() for name in partitions}:
                return True
        return not comparison.has_same_schema(self.load({}, schema))

    def _guard_pass(self, comparison: Comparison, schema: Any) -> dict[str, Any]:
        found: dict[str, Any] = {}

        def objection(added: dict[str, str]) -> str | None:
            try:
                rewritten = self.load(added, schema)
                mode = added.get("mode") or self.options.get("mode", "")
                # Only a date format can change a row, and under FAILFAST it raises instead.
                if "dateFormat" in added and mode.upper() != "FAILFAST":
                    return None if comparison.is_same(rewritten) else ""
                found["rows"] = _count_parsing_all(rewritten)
                return None if comparison.has_same_schema(rewritten) else ""
            except Exception:
                _stop_if_signalled()
                _say("a guard failed on trial. Spark may log that as an error; the job goes on")
                return ""  # Spark's message quotes the data.

        try:
            guards = find_guards(
                self.parsing, schema.jsonValue(), objection, comparison.check_today
            )
            return {**found, "guards": guards._asdict()}
        except RowsDiffer:
            return {"problem": "rows-differ"}
        except Exception:
            _stop_if_signalled()
            return {"problem": "spark-failed"}

    def described(self) -> dict[str, Any]:
        return {
            "format": self.parsing.format,
            "paths": [without_secrets(path) for path in self.paths],
            "options": stored_options(self.options),
            "settings": self.parsing.settings,
            "spark_version": self.parsing.spark_version,
        }


def _count_parsing_all(frame: Any) -> int:
    """Spark parses only the columns that a query may need. The hash may, and is never computed."""
    needy = frame.selectExpr("if(monotonically_increasing_id() < 0, xxhash64(*), 0) AS h")
    return int(needy.selectExpr("count(1)", "max(h)").collect()[0][0])


def _format_name(source: str) -> str:
    return re.sub("(fileformat|datasourcev2)$", "", source.lower().rpartition(".")[2])


@contextmanager
def _signals_pass() -> Iterator[None]:
    """py4j turns Ctrl-C into an ordinary error, which must not be taken for our own trouble."""
    handlers: dict[int, Any] = {}

    def noting(number: int, frame: FrameType | None) -> None:
        try:
            handlers[number](number, frame)
        except BaseException as error:
            _signalled.append(error)
            raise

    if threading.current_thread() is threading.main_thread():
        for name in ("SIGINT", "SIGTERM", "SIGALRM"):
            number = getattr(signal, name, None)
            if number and callable(signal.getsignal(number)):
                handlers[number] = signal.getsignal(number)
                signal.signal(number, noting)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if handlers and _signalled:
            error, _signalled[:] = _signalled[0], []
            raise error


def _stop_if_signalled() -> None:
    if _signalled and threading.current_thread() is threading.main_thread():
        raise _signalled[0]


_said: set[str] = set()


def _say(text: str) -> None:
    if text not in _said:
        _said.add(text)
        with suppress(Exception):
            sys.stderr.write(f"sparklint: {ascii(text)[1:-1]}\n")


class _Trouble(Exception):
    """Its message is our own."""


def _cause(error: Exception) -> str:
    """Never Spark's message, which may quote data or a credential."""
    if isinstance(error, _Trouble):
        return str(error)
    named = re.match(r"\[([A-Z_.]+)\]", str(error))
    return str(getattr(error, "strerror", None) or (named[1] if named else type(error).__name__))


# ---- A run, and the files that it writes.


def is_url(folder: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", folder))


class _Run:
    def __init__(self, folder: str, guards: bool) -> None:
        self.folder = folder if is_url(folder) else os.path.abspath(os.path.expanduser(folder))
        self.guards = guards
        self.outer_test = os.environ.get("PYTEST_CURRENT_TEST")
        self.is_from_command = False
        self._id = os.urandom(6).hex()
        self._locks: dict[str, threading.Lock] = {}
        self._proofs: dict[str, dict[str, Any]] = {}
        self._saved: set[str] = set()

    def entry(
        self, read: _Read, today: Any, seconds: float, place: dict[str, Any], may_act: bool
    ) -> dict[str, Any] | None:
        """None if this run has recorded just the same already."""
        may_act = may_act and self.guards
        is_lazy = ".connect." in type(today).__module__
        size, age = read.size_and_age(today, may_act)
        known_schema = None if is_lazy else today.schema.json()
        key = repr((read.paths, read.parsing, size, age, known_schema, may_act))
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._proofs:
                if is_lazy:  # A frame of our own, since the job's would keep this answer.
                    today, began = read.load({}), time.perf_counter()
                    today.schema.json()
                    seconds = time.perf_counter() - began
                self._proofs[key] = {**read.prove(today, may_act), "seconds": round(seconds, 3)}
            if key + repr(place) in self._saved:
                return None
            self._saved.add(key + repr(place))
        now = time.time()
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1e3):03}Z"
        found = {"run": self._id, "time": stamp, "place": place, **read.described(), "bytes": size}
        found.update(self._proofs[key])
        return found if is_lazy else {**found, "seconds": round(seconds, 3)}

    def save(self, entries: list[dict[str, Any]], session: Any, may_act: bool) -> None:
        """Each file has a name of its own, and appears whole or not at all."""
        name = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{os.urandom(8).hex()}"
        folder = self.folder.rstrip("/")
        draft, final = f"{folder}/_{name}.tmp", f"{folder}/{name}.json"
        text = _document(entries)
        try:
            if not is_url(self.folder):
                os.makedirs(self.folder, exist_ok=True)
                with open(draft, "w", encoding="ascii") as file:
                    file.write(text + "\n")
                os.rename(draft, final)
            elif not _saved_by_hadoop(session, draft, final, text + "\n"):
                if not may_act:
                    raise _Trouble("in a pipeline, give a local folder or a Volume")
                row = session.range(0, 1, 1, 1).selectExpr(f"string(X'{text.encode().hex()}')")
                row.write.option("compression", "none").text(f"{folder}/{name}")
        except Exception as error:
            _say(f"cannot write to {without_secrets(folder)}: {_cause(error)}")


def _document(entries: list[dict[str, Any]]) -> str:
    return json.dumps({"kind": FORMAT_KIND, "version": FORMAT_VERSION, "reads": entries})


def _saved_by_hadoop(session: Any, draft: str, final: str, text: str) -> bool:
    """This takes no Spark job. Connect and shared clusters do not offer it."""
    try:
        path = session._jvm.org.apache.hadoop.fs.Path
        store = path(draft).getFileSystem(session._jsparkSession.sessionState().newHadoopConf())
        stream = store.create(path(draft), False)
        try:
            stream.write(bytearray(text, "ascii"))
        finally:
            stream.close()
        return bool(store.rename(path(draft), path(final)))
    except Exception:
        return False


# ---- Watching DataFrameReader.

_READER_MODULES = ("pyspark.sql.readwriter", "pyspark.sql.connect.readwriter")
_run: _Run | None = None
_thread = threading.local()


class _Asked:
    """What has been set on one reader. Classic Spark keeps that out of reach, in Java."""

    def __init__(self) -> None:
        self.source: str | None = None
        self.has_schema = False
        self.options: dict[str, str] = {}
        self.unclear: set[str] = set()

    def note(self, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if method == "format":
            self.source = args[0] if args else kwargs["source"]
        elif method == "schema":
            self.has_schema = True
        elif method == "option":
            given = {**dict(zip(("key", "value"), args)), **kwargs}
            self._set(given["key"].lower(), given["value"])
        else:
            for key, value in kwargs.items():
                self._set(key.lower(), value)

    def _set(self, key: str, value: Any) -> None:
        if value is not None:
            self.options[key] = str(value).lower() if isinstance(value, bool) else str(value)
            self.unclear.discard(key)
        elif key in self.options:  # Some versions clear the option, and some ignore this.
            self.unclear.add(key)


def _watch(module: ModuleType) -> None:
    reader = module.DataFrameReader
    if vars(reader).get("_sparklint_watches"):
        return
    reader._sparklint_watches = True
    for name in ("__init__", "format", "schema", "option", "options"):
        setattr(reader, name, _noting(getattr(reader, name), name))
    for name in (*FORMATS, "load"):
        if hasattr(reader, name):
            setattr(reader, name, _recording(getattr(reader, name), name))


def _noting(original: Callable[..., Any], method: str) -> Callable[..., Any]:
    @wraps(original)
    def wrapper(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = original(self, *args, **kwargs)
        try:
            if method == "__init__":
                self._sparklint = _Asked()
            else:
                self._sparklint.note(method, args, kwargs)
        except Exception:
            self._sparklint = None
        return result

    return wrapper


def _recording(original: Callable[..., Any], method: str) -> Callable[..., Any]:
    @wraps(original)
    def wrapper(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        run = _run
        if run is None or getattr(_thread, "is_busy", False):
            return original(self, *args, **kwargs)
        _thread.is_busy = True  # csv() may call load(), and our own reads are not the job's.
        try:
            began = time.perf_counter()
            frame = original(self, *args, **kwargs)
            seconds = time.perf_counter() - began
            with _signals_pass():
                try:
                    path = args[0] if args else kwargs.get("path")
                    _record(run, self, method, path, frame, seconds)
                except Exception as error:
                    _stop_if_signalled()
                    caller = sys._getframe(1)
                    where = f"{caller.f_code.co_filename}:{caller.f_lineno}"
                    _say(f"the read at {where} is not recorded: {_cause(error)}")
            return frame
        finally:
            _thread.is_busy = False

    return wrapper


def _record(run: _Run, reader: Any, method: str, path: Any, frame: Any, seconds: float) -> None:
    asked = getattr(reader, "_sparklint", None)
    if asked is None:
        raise _Trouble("its reader was made before start()")
    if method != "load":
        asked.source = method
    if asked.has_schema or not (path is None or isinstance(path, (str, list))):
        return
    session = vars(reader).get("_spark") or reader._client
    session = getattr(session, "sparkSession", session)  # Before 3.3 it is an SQLContext.
    source = asked.source or session.conf.get(_SQL + "sources.default")
    name = _format_name(source)
    infers = asked.options.get("inferschema", str(name != "csv")).lower() == "true"
    stack = list(_outwards(sys._getframe(2)))
    is_pandas = any(_module_of(each).startswith("pyspark.pandas") for each in stack)
    if name not in FORMATS or not (infers or name == "json") or is_pandas:
        return
    if asked.unclear:
        raise _Trouble("it sets an option back to None, which Spark versions treat differently")
    if any(_module_of(each).startswith("pyspark.pipelines.spark_connect_graph") for each in stack):
        raise _Trouble("Spark gives no schema inside a pipeline's function. Use --print-script")
    own = [each for each in stack if not _module_of(each).startswith("pyspark.")]
    place = {**_place(own, method), "is_test": _is_in_test(stack, run.outer_test)}
    read = _Read(session, source, [path] if isinstance(path, str) else path or [], asked.options)
    may_act = not _is_in_pipeline(stack)
    entry = run.entry(read, frame, seconds, place, may_act) if read.paths else None
    if entry:
        run.save([{**entry, "is_path_list": isinstance(path, list)}], session, may_act)


class _OnImport:
    """Watches a reader class once the job imports it, so that we import no part of pyspark."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _READER_MODULES:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = _Watching(spec.loader)
        return spec


class _Watching:
    """Stands in for the loader of one module, which a zip file shares among many."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._loader.get_code(module.__name__), vars(module))
        try:
            _watch(module)
        except Exception as error:
            _say(f"cannot record with this pyspark: {_cause(error)}")


_on_import = _OnImport()


# ---- What users call.


def start(folder: str | os.PathLike[str], guards: bool = True) -> None:
    """Record each inferring read from now on, in a local folder or at a URL that Spark can write.

    `guards=False` saves the extra read of each data set, and makes the fixes unsafe.
    """
    global _run
    try:
        if _run and _run.is_from_command:
            return
        _run = _Run(os.fspath(folder), guards)
        if _on_import not in sys.meta_path:
            sys.meta_path.insert(0, _on_import)
        for name in _READER_MODULES:
            if name in sys.modules:
                _watch(sys.modules[name])
    except Exception as error:
        _say(f"cannot start recording: {_cause(error)}")


def stop() -> None:
    """Record no more reads."""
    global _run
    _run = None


def start_for_command(folder: str, guards: bool, outer_test: str | None) -> None:
    """For `sparklint record`, whose flags beat a call of `start` in the job."""
    start(folder, guards)
    if _run:
        _run.is_from_command, _run.outer_test = True, outer_test


def prove_reads(
    session: Any, reads: Sequence[Mapping[str, Any]], folder: str | None, guards: bool = True
) -> None:
    """For the printed script: make each read, and print the recording or save it in `folder`."""
    run, entries = _Run(folder or "", guards), []
    _said.clear()
    _thread.is_busy = True
    try:
        for asked in reads:
            with _signals_pass():
                try:
                    entry = _prove_listed(run, session, asked)
                except Exception as error:
                    _stop_if_signalled()
                    _say(f"cannot read {', '.join(asked['paths'])}: {_cause(error)}")
                    continue
            if entry:
                entries.append({**entry, "is_path_list": asked["is_path_list"]})
                if folder:
                    run.save(entries[-1:], session, may_act=True)
    finally:
        _thread.is_busy = False
    _say(f"recorded {len(entries)} of {len(reads)} reads")
    if not folder:
        print(_document(entries))


def _prove_listed(run: _Run, session: Any, asked: Mapping[str, Any]) -> dict[str, Any] | None:
    settings = {_SQL + key: value for key, value in asked["sql_settings"].items()}
    before = {key: session.conf.get(key, None) for key in settings}
    try:
        for key, value in settings.items():
            session.conf.set(key, value)
        read = _Read(session, asked["format"], asked["paths"], asked["options"])
        began = time.perf_counter()
        today = read.load({})
        return run.entry(read, today, time.perf_counter() - began, asked["place"], may_act=True)
    finally:
        for key, value in before.items():
            if value is None:
                session.conf.unset(key)
            else:
                session.conf.set(key, value)
