"""The functions that a rewrite adds to a job. They need only PySpark, and run on Python 3.7."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sparklint.fix.plan.empty_input import InputGuard
from sparklint.schema.text import literal
from sparklint.storage.dataset import DataSet


class Template(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: str
    needs: tuple[str, str] | None = None
    """A module of the standard library, and what the body uses of it."""

    def with_own_import(self) -> "Template":
        """For a file in which that name may mean something else."""
        line = "    from {} import {}\n\n".format(*self.needs) if self.needs else ""
        return self._replace(body=self.body.replace('"""\n', f'"""\n{line}', 1), needs=None)

    def text(self, name: str, any_type: str | None = None, frame_type: str | None = None) -> str:
        """With annotations if their two types are given."""
        parameters, result, body = ", ".join(self.parameters), "", self.body
        if any_type and frame_type:
            types = (frame_type if each == "df" else any_type for each in self.parameters)
            parameters = ", ".join(map(_annotated, self.parameters, types))
            result = f" -> {frame_type}"
            # A type checker objects to returning what an untyped call gives.
            body = body.replace(
                f"return {_AS_BEFORE}", f"df: {frame_type} = {_AS_BEFORE}\n    return df"
            )
        header = f"def {name}({parameters}){result}:"
        if len(header) > _LONGEST_LINE:
            header = f"def {name}(\n    {parameters}\n){result}:"
        return header + body.rstrip()


_LONGEST_LINE = 88
_AS_BEFORE = "_load(path, *args, **options)"


def _annotated(parameter: str, annotation: str) -> str:
    name, _, default = parameter.partition("=")
    return f"{name}: {annotation}" + (f" = {default}" if default else "")


_HAS_HEADER = "df.sparkSession.read.csv(files).columns"
_WITHOUT_COLUMNS = """\
    # Empty files have no columns but those of their partitions' folders.
    return df.drop(*[name for name in df.columns if f"/{name}=" not in files[0]])
"""
_GUARDS = {
    InputGuard.HEADER: Template(
        "require_input",
        ("df",),
        '''
    """Fail on other columns, or on no input, even if the job uses only some columns."""
    if df.selectExpr("xxhash64(*)").take(1):  # Parses every column of one row.
        return df
    # Spark would take a bracket in a name for a glob.
    files = [unquote(f).replace("[", "?").replace("{", "?") for f in df.inputFiles()]
    if df.sparkSession.read.csv(files).columns:  # A header with no rows.
        return df
'''
        + _WITHOUT_COLUMNS,
        ("urllib.parse", "unquote"),
    ),
    InputGuard.ROWS: Template(
        "require_rows",
        ("df",),
        '''
    """With no files, or only empty ones, fail as a read without a schema does."""
    if df.select().take(1):
        return df
    files = df.inputFiles()
    if not files:
        return df.sparkSession.read.csv([])
'''
        + _WITHOUT_COLUMNS,
    ),
    InputGuard.FILES: Template(
        "require_files",
        ("df",),
        '''
    """With no files, fail as a read without a schema does. This runs no action."""
    return df if df.inputFiles() else df.sparkSession.read.csv([])
''',
    ),
}

# It does without builtins such as `all` and `str`, which notebooks often use as variables.
_LOOKUP = '''
    """A listed path gets its schema and guards if the call has the options in "when".

    Anything else is read as before, and so is what stands in for Spark in a test.
    """
    given = {}
    for key, value in [*(chain or {}).items(), *options.items()]:
        text = f"{value}".lower() if value in (True, False) else f"{value}"
        if value is not None and "." not in key:
            given[key.lower()] = text
    place = f"{path}".rstrip("/")
    is_method = hasattr(_load, "__func__")
    is_spark = is_method and f"{_load.__module__}".startswith("pyspark.")
    for pattern, entry in _schemas.items():
        known = {**entry}
        when = known.pop("when").items()
        proven = {key: given.get(key) if own is None else own for key, own in when}
        tail = "*" + pattern.split("/*")[-1]  # No star in it may span folders.
        end = "/".join(place.split("/")[-1 - tail.count("/") :])
        is_listed = fnmatchcase(place, pattern) and fnmatchcase(end, tail)
        if is_spark and is_listed and given == proven:
            %s
    return _load(path, *args, **options)
'''
UNGUARDED = "options = {**options, **known}"


def guarded(guard: str, load: str = "_load") -> str:
    """What takes the place of `UNGUARDED`."""
    return f"return {guard}({load}(path, *args, **{{**options, **known}}))"


def guard_template(
    guard: InputGuard,
    job_version: str | None,
    data: Sequence[DataSet] = (),
    columns: Sequence[str] = (),
) -> Template:
    """`columns` are those in the files."""
    body = _GUARDS[guard].body
    if options := sorted(set(map(_header_options, data)) - {""}):
        tests = (_HAS_HEADER.replace("files", f"files{each}") for each in options)
        body = body.replace(_HAS_HEADER, " and ".join(tests))
    if data and all(each.is_on("recursiveFileLookup") for each in data):
        body = body.replace(_WITHOUT_COLUMNS, "    return df.select()\n")
    paths = [path for each in data for path in each.paths]
    # A folder above the read's own may be named after a column in the files.
    if own := [name for name in dict.fromkeys(columns) if any(f"/{name}=" in e for e in paths)]:
        dropped = ", ".join(literal(name, '"') for name in own)
        body = body.replace(
            "    return df.drop(", f"    df = df.drop({dropped})\n    return df.drop("
        )
    if job_version and job_version.startswith(("2.", "3.0", "3.1", "3.2")):
        body = body.replace("sparkSession", "sql_ctx")
    if job_version and job_version.startswith("2."):
        body = body.replace("xxhash64", "hash")  # Not elsewhere, as a job's UDF may have that name.
    return _GUARDS[guard]._replace(body=body)


def _header_options(data: DataSet) -> str:
    """As keywords: those that decide whether a file has a first line."""
    encoding = data.option("encoding") or data.option("charset") or ""
    options = {key: data.option(key) for key in ("comment", "lineSep")}
    if re.search("16|32", encoding):  # An empty file may hold a byte order mark.
        options |= {"encoding": encoding, "multiLine": data.option("multiLine")}
    return "".join(f", {key}={literal(text, chr(34))}" for key, text in options.items() if text)


def lookup_template(guard: str | None) -> Template:
    """`guard` is the name of the function that checks for empty input."""
    # An option may be called `load`, and Python 3.7 has no positional-only parameters.
    parameters = ("_schemas", "_load", "path", "*args", "chain=None", "**options")
    body = _LOOKUP % (guarded(guard) if guard else UNGUARDED)
    return Template("read_known", parameters, body, ("fnmatch", "fnmatchcase"))
