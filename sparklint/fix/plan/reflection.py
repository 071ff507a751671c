"""Code that would notice a fix without calling the read: it lists names, or wraps the reader."""

import re

from sparklint.discovery import is_test, shown
from sparklint.edit.placement import IMPORTS_SPARK, anchor_for, calls_own_functions
from sparklint.errors import Skip, SkipKind
from sparklint.fix.plan.job_tests import tests_of
from sparklint.reads.program import importers_of
from sparklint.source.loaders import Loading, loaders_of
from sparklint.source.location import line_name
from sparklint.source.module import Module, Statement
from sparklint.source.namespaces import closure, in_sight, star_importers
from sparklint.source.project import Project

_METHOD = "(?:csv|json|xml|load|options?|schema|format)"
_READER_CLASS = r"(?:DataFrameReader|type\([\w.]*\.read\)|\.read\.__class__)"
_ITS_ALIAS = re.compile(
    rf"(?m)^\s*(\w+)\s*=\s*[\w.]*{_READER_CLASS}\s*$|DataFrameReader\s+as\s+(\w+)"
)
_LISTS_OWN = re.compile(r"(?:getmembers|vars|dir)\(\s*sys\.modules\[__name__")
_OWN_NAMES = re.compile(r"(?<![\w.])(globals|locals|vars|dir)\(\)")
_BY_KEY = re.compile(r"\s*(?:\[|\.(?:get|update|setdefault|pop)\()")
_FOR_A_KEY = re.compile(
    r"(?s)(?<!\w)(?:(?:if|and|or|not|assert)\b(?:(?!\bfor\b).)*\bin\s+|\"\s+in\s+)\Z"
)
_FILLS_TEXT = re.compile(
    r"(?:\.format\(\*\*|format_map\(|substitute\(|%\s*"
    r"|\b(?:exec|eval|timeit)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\Z"
)
_LISTS_LOADED = r"(?s)\A(?!.*(?:isclass|issubclass)).*(?:getmembers\(|\bdir\(\w|vars\(\w+\)\.[ikv])"
_SHIPS_SOURCE = ("getsource", "PythonVirtualenvOperator", "ExternalPythonOperator")
_REWORKS_SOURCE = (
    r"(?s)\bnbimporter\b|ipynb\.fs\.defs|\A(?=.*\bexec\().*(?:\bast\.parse\("
    r"|\.read(?:_text)?\(\)(?:\s*%|\.format\w*\(|\)\.substitute\())"
)
_OWN_READ = r"@(?:\w+\.)?(?:cached_)?property\s+def read\(|self\.read\s*=[^=]"


def objection_of_reflection(job: Module, project: Project) -> Skip | None:
    def find() -> Skip | None:
        if wrapper := _reader_wrapper(job, project):
            reason = f"{line_name(wrapper)} changes what Spark's reader does"
            remedy = "Pass what it adds in the read itself, or add the schema by hand"
        elif lister := listing_names(job, project) or _listing_loaded(job, project):
            reason = f"{line_name(lister)} may go through this file's names, and a fix adds some"
            remedy = "Move the read to a file of its own, or add the schema by hand"
        elif runner := _runner_without_globals(job, project):
            reason = f"{line_name(runner)} may run this file where new functions see no names"
            remedy = "Give `exec` a dict for the globals"
        elif other := _reworking(job, project):
            reason = f"{shown(other.path)} may run parts of this file, or fill in its text"
            remedy = "Import the file there, or add the schema by hand"
        else:
            return None
        return Skip(SkipKind.CODE_SHAPE, reason, remedy)

    return project.remember(("objection of reflection", job), find)


def objection_of_shipping(read: Statement, project: Project) -> Skip | None:
    """For a function that another file may run from its source, without the names around it."""
    outermost = [read, *read.ancestors()][-1]
    if outermost.keyword != "def" or anchor_for(read).parent:
        return None
    name = outermost.name
    shippers = (each for word in _SHIPS_SOURCE for each in project.modules_with(word))
    for module in (each for each in shippers if not is_test(each.path, project.root)):
        for each in module.mentions(name) if module is not read.module else ():
            if re.search(rf"[(=]\s*(?:\w+\.)*{name}\s*[,)]", each.masked):
                reason = f"{line_name(each)} may run `{name}` from its source alone"
                return Skip(SkipKind.CODE_SHAPE, reason, "Add the schema by hand, inside it")
    return None


def _reader_wrapper(job: Module, project: Project) -> Statement | None:
    def find() -> list[Statement]:
        near = (each for word in ("DataFrameReader", "read") for each in project.modules_with(word))
        found = [each for m in dict.fromkeys(near) if m.holds(_READER_CLASS) for each in _wraps(m)]
        owners = (each for each in project.modules_with("read") if each.holds(_OWN_READ))
        return found + [each for m in owners for each in m.mentions("read") if _sets_up(each)]

    for each in project.remember("reader wrappers", find):
        tests = tests_of(job, project)
        is_for_it = each.module in tests or (tests and each.module.name == "conftest")
        if is_for_it or not is_test(each.module.path, project.root):
            return each
    return None


def _wraps(module: Module) -> list[Statement]:
    """Those that replace a method of the reader's class."""
    aliases = [rf"\b{one or other}" for one, other in _ITS_ALIAS.findall(module.text)]
    owner = f"(?:{'|'.join([_READER_CLASS, *aliases])})"
    replaces = re.compile(
        rf"""{owner}\.{_METHOD}\s*=[^=]"""
        rf"""|(?:setattr|patch\.object)\([\s\w.]*{owner},\s*(?:["']{_METHOD}["']|\w+,)"""
    )
    return [each for code in module.codes for each in code.statements if replaces.search(each.text)]


def _sets_up(statement: Statement) -> bool:
    """Whether it gives an object a `read` of its own, which may pass for `spark.read`."""
    is_property = statement.name == "read" and statement.is_decorated(r"\w*property")
    body = list(statement.descendants()) if is_property else []
    own = [statement] if re.match(r"self\.read\s*=", statement.masked) else body
    return any(re.search(r"\.(?:options?|schema|format)\(", each.masked) for each in own)


def _listing_loaded(job: Module, project: Project) -> Statement | None:
    """For a plugin: a module that only defines, and that nothing is seen to import."""
    found = loaders_of(job, Loading.AS_MODULE, project)
    lister = next((each for each in found if each.module.holds(_LISTS_LOADED)), None)
    if lister is None or calls_own_functions(job, project) or not job.mentions("def"):
        return None
    return None if importers_of(job, project) else lister


def _runner_without_globals(job: Module, project: Project) -> Statement | None:
    runners = loaders_of(job, Loading.EXEC, project)
    calls = ((each, call) for each in runners for call in each.parsed.calls("exec"))
    return next((each for each, call in calls if each.scope and len(call.args) != 2), None)


def _reworking(job: Module, project: Project) -> Module | None:
    """Code that changes a file's source before it runs it may drop or garble what a fix adds."""

    def find() -> list[Module]:
        near = (
            each for word in ("exec", "nbimporter", "defs") for each in project.modules_with(word)
        )
        return [each for each in dict.fromkeys(near) if each.holds(_REWORKS_SOURCE)]

    name = re.escape(job.path.stem)
    naming = rf"""["'/]{name}(?:\.py|\.ipynb)?["']|defs\.{name}\b|(?s:nbimporter.*\b{name}\b)"""
    found = [each for each in project.remember("reworking sources", find) if each is not job]
    is_named = found and any(each.holds(naming) for each in project.modules_with(job.path.stem))
    return found[0] if is_named else None


def _lists_own(statement: Statement) -> bool:
    """Any use of its namespace counts, but for asking it for a name that is no schema's."""
    masked = statement.masked
    for found in _OWN_NAMES.finditer(masked):
        before, scope = masked[: found.start()], statement.scope
        if found[1] != "globals" and scope and not any(map(_imports_spark, scope.descendants())):
            continue  # Nothing is added to such a function.
        is_by_key = _BY_KEY.match(masked, found.end()) or _FOR_A_KEY.search(before)
        if not _FILLS_TEXT.search(before) and (not is_by_key or "_SCHEMA" in statement.text):
            return True
    return bool(_LISTS_OWN.search(masked))


def _imports_spark(statement: Statement) -> bool:
    return IMPORTS_SPARK.match(statement.masked) is not None


def listing_names(module: Module, project: Project, by: str = "") -> Statement | None:
    """`by` names one more function that counts when it is given the module."""
    takers = closure(module, lambda each: star_importers(each, project))
    takers += (each for each in in_sight(module, project) if each.is_notebook)
    for word in ("globals", "locals", "vars", "dir", "modules"):
        if found := next((e for m in takers for e in m.mentions(word) if _lists_own(e)), None):
            return found
    name = module.path.stem
    functions = "|".join(filter(None, ("getmembers|vars|dir|from_object", by)))
    if not name.isidentifier():
        return None
    lists = re.compile(rf"\b(?:{functions})\(\s*[\w.]*\b{name}\s*[,)]|\b{name}\.__dict__")
    imports_it = re.compile(rf"import\b[^\n]*\b{name}\b")
    users = (each for each in project.modules_with(name) if imports_it.search(each.text))
    statements = (each for user in users for each in user.statements_with(name))
    by_ending = re.compile(rf"(?s)attr\(\s*[\w.]*\b{name}\s*,.*\W_SCHEMA")
    return next((e for e in statements if lists.search(e.masked) or by_ending.search(e.text)), None)
