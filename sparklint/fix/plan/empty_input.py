"""Which guard a read needs against missing input, which stops a job only while it infers."""

import re
from enum import Enum, auto

from sparklint.edit.placement import calls_own_functions
from sparklint.fix.plan.targets import Target
from sparklint.source.dependencies import dependencies
from sparklint.source.loaders import Loading, loaders_of
from sparklint.source.module import Module, Statement
from sparklint.source.passages import found_in_scripts
from sparklint.source.project import Project

_ONLY_COMPUTE = re.compile(
    r"(?:from|import)\s+(?:pyspark|findspark|os|sys|argparse|pathlib|datetime|time|re|math|json"
    r"|yaml|configparser|typing|dataclasses|collections|functools|itertools|__future__)\b"
    r"(?!\S*\s*,)"
)
_MAY_LOSE_DATA = re.compile(
    r"\btry\b|suppress|write|save|insert|merge|foreach|dump|\.to_|\.sql\s*\(|dbutils|utils\.fs"
    r"|system|remove|unlink|rename|rmdir|touch|mkdir|makedirs|_jvm|exec|eval|import_|__import__"
    r"|file\s*=|exit\b|\bassert\b|\braise\b|\bif\b.*\.columns\b"
)
_PIPELINE = re.compile(r"\b(?:import|from)\s+dlt\b|pyspark(?:\.|\s+import\b[^\n]*\b)pipelines")
_PIPELINE_FUNCTION = re.compile(
    r"@\s*(?:dlt\.|(?:\w+\.)?(?:table|view|materialized_view|temporary_view|append_flow)\b)"
)


class InputGuard(Enum):
    HEADER = auto()
    """For CSV, where a file with a header and no rows is input too."""
    ROWS = auto()
    FILES = auto()
    """Runs no action, as a pipeline's definition must not. It cannot see that a file is empty."""


def input_guard(target: Target, project: Project) -> InputGuard | None:
    read = target.site.statement
    calls = [each.statement for variant in target.read.variants for each in variant.via]
    if any(_defines_pipeline(each, project) for each in (read, *calls)):
        return InputGuard.FILES
    if _is_plain_script(read, project) and all(each.module is read.module for each in calls):
        return None
    is_csv = any(each.format == "csv" for each in target.data)
    return InputGuard.HEADER if is_csv else InputGuard.ROWS


def _defines_pipeline(statement: Statement, project: Project) -> bool:
    """Any function in a pipeline's file may be called while its tables are defined."""
    decorators = (each for above in statement.ancestors() for each in above.decorators)
    is_decorated = any(_PIPELINE_FUNCTION.match(each.masked) for each in decorators)
    module = statement.module
    return is_decorated or project.remember(
        ("pipeline", module), lambda: bool(_PIPELINE.search(module.text))
    )


def _is_plain_script(read: Statement, project: Project) -> bool:
    """One that only looks at its data, and that no other file takes anything from."""
    module = read.module
    is_run = read.scope is None or calls_own_functions(module, project)
    return is_run and project.remember(("plain", module), lambda: _only_looks(module, project))


def _only_looks(module: Module, project: Project) -> bool:
    if module.is_notebook or module.path.name == "__init__.py":
        return False
    code = module.codes[0]
    imports = (each for each in code.statements if each.keyword in ("import", "from", "%"))
    if _MAY_LOSE_DATA.search(code.masked) or not all(
        _ONLY_COMPUTE.match(each.masked) for each in imports
    ):
        return False
    is_imported = module.name in found_in_scripts(r"\b(?:from|import) +(?:\w+\.)*(\w+)", project)
    if is_imported or any(loaders_of(module, how, project) for how in Loading):
        return False
    quoted = re.compile(rf"""["'.]{re.escape(module.path.stem)}["']""")
    return not any(
        other is not module
        and (quoted.search(other.text) or module in dependencies(other, project))
        for other in project.modules_with(module.path.stem)
    )
