"""The tests that may run a job, and the files that support them."""

import re

from sparklint.discovery import is_test
from sparklint.reads.program import dependencies_of
from sparklint.reads.run_order import leading_to, runs_on_import
from sparklint.source.loaders import Loading, loaders, loaders_of
from sparklint.source.module import Module, Statement
from sparklint.source.namespaces import closure
from sparklint.source.project import Project

FAKE_READER = r"def (?:csv|options?)\(\s*self\b(?!\))"
_PLUGINS = re.compile(r"pytest_plugins\s*=\s*(?:[\[(][^\])]*|.*)")
_RUNS_SCRIPTS = re.compile(r"runpy|subprocess|\bexec\b|spec_from")


def tests_of(job: Module, project: Project) -> list[Module]:
    """Those that name the job's file or a file that imports it, and those that import any."""
    users = (*_users_of(job, project), *_importing_folders(project))
    return [each for each in dict.fromkeys(users) if is_test(each.path, project.root)]


def _importing_folders(project: Project) -> list[Module]:
    """As a smoke test is, which imports every job."""
    found = (*loaders(Loading.WHOLE_FOLDER, project), *loaders(Loading.AS_MODULE, project))
    return [
        each.module for each in found if each.module.holds(r"iter_mod|walk|glob|listdir|iterdir")
    ]


def _users_of(job: Module, project: Project) -> list[Module]:
    def users(module: Module) -> list[Module]:
        by_name = [] if is_test(module.path, project.root) else _loading(module, project)
        return by_name + [
            each
            for each in project.modules_with(module.name)
            if module in dependencies_of(each, project)
            or (is_test(each.path, project.root) and names_module(each, module))
        ]

    has_tests = project.remember(
        "has tests", lambda: any(is_test(each, project.root) for each in project.files)
    )
    return project.remember(("users", job), lambda: closure(job, users) if has_tests else [])


def _loading(module: Module, project: Project) -> list[Module]:
    """As a registry of jobs does, which a test may go through."""
    found = (each.module for each in loaders_of(module, Loading.AS_MODULE, project))
    return [each for each in found if not is_test(each.path, project.root)]


def names_module(test: Module, module: Module) -> bool:
    """As a test does that runs a script by its path, or changes `sys.path` to import it."""
    name = re.escape(module.name)
    return test.holds(rf"""["'/.]{name}["'.]|\b(?:import|from)\b[^\n]*\b{name}\b""")


def with_support(test: Module, project: Project) -> str:
    """The test's text, and that of the files from which it may take fixtures and mocks."""

    def helpers(module: Module) -> list[Module]:
        names = re.findall(r"""["']([\w.]+)["']""", "".join(_PLUGINS.findall(module.text)))
        plugins = (project.imported(name, 0, module) for name in names)
        return [each for each in plugins if isinstance(each, Module)] + [
            each
            for each in dependencies_of(module, project)
            if is_test(each.path, project.root)
            or each.holds(rf"import.*[mM]ock|mock import|Fake|{FAKE_READER}|self\.read\s*=")
        ]

    def find() -> str:
        above = (folder / "conftest.py" for folder in test.path.parents)
        shared = (each for each in above if each.is_relative_to(project.root))
        starts = [test, *map(project.module, filter(project.exists, shared))]
        found = dict.fromkeys(each for start in starts for each in closure(start, helpers))
        return "\n".join(each.text for each in found)

    return project.remember(("support", test), find)


def may_run(test: Module, statement: Statement, project: Project) -> bool:
    users = _users_of(statement.module, project)
    if test not in users:
        return False
    for each in leading_to(statement, users):
        is_imported = each.scope is None and not is_test(each.module.path, project.root)
        if each.module is test or (is_imported and runs_on_import(each)):
            return True
    return bool(_RUNS_SCRIPTS.search(test.text))
