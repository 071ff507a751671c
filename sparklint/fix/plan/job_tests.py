"""The tests that may run a job, and what they put in the place of its Spark or its data."""

import re
from collections.abc import Sequence
from pathlib import Path

from sparklint.discovery import is_test, shown
from sparklint.errors import Skip, SkipKind
from sparklint.reads.model import Variant
from sparklint.reads.program import dependencies_of, with_dependencies
from sparklint.reads.run_order import leading_to, runs_on_import
from sparklint.resolve.own_output import write_to
from sparklint.resolve.working_folder import is_relative
from sparklint.source.loaders import Loading, loaders, loaders_of
from sparklint.source.module import Module, Statement
from sparklint.source.namespaces import closure
from sparklint.source.passages import passages_with
from sparklint.source.project import Project

_FAKE_READER = r"def (?:csv|options?)\(\s*self\b(?!\))"
_MOCK = re.compile(r"(?i)mock|\bpatch\b|SimpleNamespace|assert_called|\.return_value")
_STANDS_IN = re.compile(rf"Mock\(|\bpatch[.(]|\bmocker\b|{_FAKE_READER}|def __getattr__\(self")
_READER = re.compile(r"""\.read\b(?!\()|["'.]read["'.]|\bread\s*=|def read\(self\)|FrameReader""")
_FAKE = re.compile(r"def (?:csv|json|xml|load|__getattr__)\(self|\.read(?:\.\w+)?\s*=[^=]")
# A lookup tells a mock or a fake from Spark's reader, but not one that copies its module's name.
_LOOKALIKE = re.compile(r"FrameReader[^\n]*autospec")
_PLUGINS = re.compile(r"pytest_plugins\s*=\s*(?:[\[(][^\])]*|.*)")
_STUBS_PYSPARK = re.compile(r"""(?s)(?=.*sys\.modules).*(?:["']pyspark["'.]|modules\[\w+\] *=)""")
_WRITES_FILES = re.compile(r"""write|to_csv|copy|["'][wa]b?["']""")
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
        word = max(re.findall(r"\w+", module.name), key=len, default="")
        by_name = [] if is_test(module.path, project.root) else _loading(module, project)
        return by_name + [
            each
            for each in (project.modules_with(word) if word else ())
            if module in dependencies_of(each, project)
            or (is_test(each.path, project.root) and _names(each, module))
        ]

    has_tests = project.remember(
        "has tests", lambda: any(is_test(each, project.root) for each in project.files)
    )
    return project.remember(("users", job), lambda: closure(job, users) if has_tests else [])


def _loading(module: Module, project: Project) -> list[Module]:
    """As a registry of jobs does, which a test may go through."""
    found = (each.module for each in loaders_of(module, Loading.AS_MODULE, project))
    return [each for each in found if not is_test(each.path, project.root)]


def _names(test: Module, module: Module) -> bool:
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
            or each.holds(rf"import.*[mM]ock|mock import|Fake|{_FAKE_READER}|self\.read\s*=")
        ]

    def find() -> str:
        above = (folder / "conftest.py" for folder in test.path.parents)
        shared = (each for each in above if each.is_relative_to(project.root))
        starts = [test, *map(project.module, filter(project.exists, shared))]
        found = dict.fromkeys(each for start in starts for each in closure(start, helpers))
        return "\n".join(each.text for each in found)

    return project.remember(("support", test), find)


def may_be_mocked(job: Module, project: Project) -> bool:
    """Whether other code may put something else in the place of Spark's reader."""

    def find() -> bool:
        texts = (with_support(each, project) for each in tests_of(job, project))
        others = project.remember("files with doubles", lambda: _files_with_doubles(project))
        # A plugin can bring a kit's fake to any test.
        if tests_of(job, project) and not all(is_test(e.path, project.root) for e in others):
            return True
        return any(_has_double(text) or _LOOKALIKE.search(text) for text in texts) or any(
            _names(each, job) or job.path in {e.path for e in with_dependencies([each], project)}
            for each in others
        )

    return project.remember(("mocked", job), find)


def _files_with_doubles(project: Project) -> list[Module]:
    """Tests or not, and also above the project: specs, doctests, a dry run, a session's proxy."""
    found = passages_with(("mock", "def csv(", "def option", "def __getattr__("), project)
    return [
        e.module for e in found if e.module and _STANDS_IN.search(e.text) and _READER.search(e.text)
    ]


def may_lack_pyspark(job: Module, project: Project) -> bool:
    """Whether tests stub it, in `sys.modules` or as a package, perhaps without its types."""
    texts = (with_support(each, project) for each in tests_of(job, project))
    has_package = project.remember(
        "stub package", lambda: any(each.match("pyspark/sql/__init__.py") for each in project.files)
    )
    return has_package or project.remember(
        ("stubbed", job), lambda: any(map(_STUBS_PYSPARK.match, texts))
    )


def _has_double(text: str) -> bool:
    is_double = _MOCK.search(text) or _FAKE.search(text)
    return bool(re.search(_FAKE_READER, text) or (is_double and _READER.search(text)))


def objection_of_tests(
    read: Statement, variants: Sequence[Variant], key: str | None, project: Project
) -> Skip | None:
    """For a test that may run this very read, and would notice what a fix adds."""
    for test in sorted(tests_of(read.module, project), key=lambda each: each.path):
        text = with_support(test, project)
        is_faked = _LOOKALIKE.search(text) or (key is None and _has_double(text))
        for variant in variants:
            paths = variant.paths if isinstance(variant.paths, tuple) else ()
            start = variant.via[-1].statement if variant.via else read
            if is_faked and (any(p in text for p in paths) or _may_run(test, start, project)):
                reason = f"{shown(test.path)} may run this read on a stand-in for Spark's reader"
                return Skip(SkipKind.CODE_SHAPE, reason, "Add the schema by hand, with that test")
            is_staged = any(_stages_data(text, path, key, project) for path in paths)
            is_staged = is_staged or _writes_to(paths, test, project)
            is_staged = is_staged or any(_has_own_copy(test, text, path) for path in paths)
            is_staged = is_staged or _copies_the_job(text, read.module, paths)
            if is_staged and _may_run(test, read, project):
                reason = f"{shown(test.path)} may put its own data where this read looks"
                remedy = "Let the test pass the job another path, and run again"
                return Skip(SkipKind.TEST_DATA, reason, remedy)
    return None


def _may_run(test: Module, statement: Statement, project: Project) -> bool:
    users = _users_of(statement.module, project)
    if test not in users:
        return False
    for each in leading_to(statement, users):
        is_imported = each.scope is None and not is_test(each.module.path, project.root)
        if each.module is test or (is_imported and runs_on_import(each)):
            return True
    return bool(_RUNS_SCRIPTS.search(test.text))


def _copies_the_job(test: str, job: Module, paths: Sequence[str]) -> bool:
    """A path made from `__file__` then leads to what the test puts beside the copy."""
    is_beside = job.mentions("__file__") and any(each.startswith("/") for each in paths)
    return bool(is_beside) and "shutil" in test and job.path.name in test


def _writes_to(paths: tuple[str, ...], test: Module, project: Project) -> bool:
    helpers = [
        each for each in with_dependencies([test], project) if is_test(each.path, project.root)
    ]
    return write_to(paths, helpers, project) is not None


def _has_own_copy(test: Module, support: str, path: str) -> bool:
    """For a test that changes folder, to one that has something at this relative path."""
    path = path.removeprefix(f"{Path.cwd().as_posix()}/")
    is_plain = is_relative(path) and not re.search(r"^\.?$|\.\.|\*\*", path.strip("/"))
    if not is_plain or not re.search("chdir|cwd=", support):
        return False
    return any(each != test.path.parent / path for each in test.path.parent.rglob(path))


def _stages_data(text: str, path: str, key: str | None, project: Project) -> bool:
    if "://" in path or (path.startswith("/") and not path.startswith(project.root.as_posix())):
        return False
    if re.search(r"chdir|isolated_filesystem|cwd=", text) and re.search(
        r"(?i)tmp|temp|fixture|isolated", text
    ):
        return True
    parts = key.split("/")[1:] if key and key.startswith("*/") else path.split("/")
    return bool(_WRITES_FILES.search(text)) and all(each in text for each in parts)
