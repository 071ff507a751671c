"""The calls that set a Spark setting which bears on inference."""

import re

import libcst as cst

from sparklint.evaluate import members
from sparklint.evaluate.calls import functions
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Items, Table, Unknown, entry
from sparklint.reads.mentions import Mention, plain_value
from sparklint.reads.program import calls_named, on_each_path
from sparklint.reads.variants import as_spark_text
from sparklint.source import sql
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name, receiver_of, whole_code
from sparklint.source.usage import assigned_name

TIME_ZONE = "spark.sql.session.timeZone"
_ON_OR_OFF = ("false", "true")
INFERENCE_SETTINGS: dict[str, tuple[str, ...]] = {
    "spark.sql.caseSensitive": _ON_OR_OFF,
    "spark.sql.columnNameOfCorruptRecord": (),
    "spark.sql.files.ignoreCorruptFiles": _ON_OR_OFF,
    "spark.sql.legacy.allowNegativeScaleOfDecimal": _ON_OR_OFF,
    "spark.sql.legacy.csv.enableDateTimeParsingFallback": _ON_OR_OFF,
    "spark.sql.legacy.json.allowEmptyString.enabled": _ON_OR_OFF,
    "spark.sql.legacy.json.enableDateTimeParsingFallback": _ON_OR_OFF,
    "spark.sql.legacy.timeParserPolicy": ("CORRECTED", "EXCEPTION", "LEGACY"),
    TIME_ZONE: (),
    "spark.sql.timeType.enabled": _ON_OR_OFF,
    "spark.sql.timestampType": ("TIMESTAMP_LTZ", "TIMESTAMP_NTZ"),
}
"""Each with the values that it can have, or none if it takes any text."""
KEYS = tuple(INFERENCE_SETTINGS)
_TAKES_CONF = re.compile(r"(?:\.config|SparkContext|getOrCreate)\([^)]|^return\b")
_SET = re.compile("(?i)set ")
SETS_ANY_PAIR = (
    r"""(?P<all>\.setAll\(|\.config\(map=)|(?i:conf\w*\.set|\.config)\(\s*[\w*]+\b(?!["'])"""
    r"""|(?i:\.sql\(\s*f?["']set\s+[{%"'])"""
)
_SETTERS = ("config", "set", "setAll", "setConf")
# Not where the key plainly starts otherwise, as those for storage do.
_MAY_SET_ONE = re.compile(
    rf"""(?:{"|".join(_SETTERS)})\s*\((?!\s*f?["'](?!spark\.sql)[\w.]{{9}})"""
)


def made_in(module: Module, project: Project) -> list[Mention]:
    """What the module's calls set. An empty key stands for one that is not known."""

    def find() -> list[Mention]:
        names = _SETTERS if "park" in module.text else ()
        sites = [*calls_named(module, names, _MAY_SET_ONE)]
        if "set " in module.text.lower():
            sites += calls_named(module, ("sql",), _SET)
        return [
            Mention(key, value, module.path, _takes_effect_at(site), _sets_many(key, site))
            for site in sites
            for key, value in on_each_path(site, _pairs, project)
            if key in ("", *KEYS)
        ]

    return project.remember(("settings", module), find)


def _takes_effect_at(setter: Site) -> Statement | None:
    """What is set on a `SparkConf` acts where that is handed on. None if it is not seen to be."""
    statement, receiver = setter.statement, receiver_of(setter.node)
    on_session = receiver and re.search(r"\.\s*conf\s*$", whole_code(receiver))
    if re.match(r"SparkSession\s*\.builder", statement.masked) and "reate(" not in statement.masked:
        return None  # Each `builder` is a new one.
    if called_name(setter.node) not in ("set", "setAll") or on_session:
        return statement
    name = assigned_name(statement) or re.split(r"[^\w]", statement.masked)[0]
    later = (e for e in statement.module.mentions(name) if e.order > statement.order)
    uses = (each for each in (statement, *later) if each.scope is statement.scope)
    taker = next((each for each in uses if _TAKES_CONF.search(each.masked)), None)
    is_sure = taker and all(block.encloses(taker) for block in statement.blocks())
    return taker if is_sure else None


def _pairs(call: cst.Call, env: Env) -> list[tuple[str, str | None]]:
    if receiver_of(call) is None:
        return []
    arguments = functions.arguments(call, env)
    first = arguments.get(0, "key", "map", "pairs", "conf", "sqlQuery")
    if called_name(call) == "sql":
        found = sql.settings(first) if isinstance(first, str) else [("", "")]
        return [(key, plain_value(value)) for key, value in found]
    if isinstance(first, str):
        value = arguments.find(1, "value")
        pairs = {first: value} if value else {}
    elif isinstance(first, Table | Items):
        table = members.as_table(Arguments((entry(first),)))
        pairs = {str(key): value for key, value in table.entries.items()}
        if table.rest:
            return [("", None), *((key, None) for key in pairs)]
    else:
        return [("", None)] if isinstance(first, Unknown) else []
    texts = {key: as_spark_text(pairs[key].value()) for key in pairs if key in KEYS}
    return [(key, text if isinstance(text, str) else None) for key, text in texts.items()]


def _sets_many(key: str, setter: Site) -> bool:
    statement = setter.statement
    found = None if key else re.search(SETS_ANY_PAIR, statement.text)
    is_looped = any(block.keyword == "for" for block in statement.blocks())
    return found is not None and (is_looped or found["all"] is not None)
