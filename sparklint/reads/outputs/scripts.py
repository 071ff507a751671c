"""The project's scripts and notebooks that a job starts as programs of their own."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from sparklint.discovery import is_test
from sparklint.evaluate.values import HOLE
from sparklint.reads.outputs import shell
from sparklint.reads.outputs.writes import COMMANDS, SHELL_MAGIC, SQL_WRITE, Write, file_writes
from sparklint.reads.program import with_dependencies
from sparklint.source.loaders import Loading, loaders
from sparklint.source.model import SourceError
from sparklint.source.module import Module
from sparklint.source.notebooks.other_code import other_code
from sparklint.source.passages import Passage, passages_with, text_files
from sparklint.source.project import Project

_STARTERS = (
    *COMMANDS,
    "run_path",
    "run_module",
    "exec",
    "import_module",
    "execute_notebook",
    "runMultiple",
)
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_STEPS = re.compile(r"""(\w+)\.[{%"']""")
_LOOP = re.compile(r"(?m)^\s*(?:for|while)\s")
_ACTIVITY = re.compile(r"""["']path["']\s*:\s*["']([^"'\n]+)""")
_QUERY_FILE = re.compile(r"""["'/]((?:\*|[\w-]+)\.sql)["']""")
_QUOTED_SCRIPT = re.compile(r"""["']([\w./-]+\.(?:py|sh|ipynb))["']""")


def with_all_that_runs(job: list[Module], project: Project) -> list[Module]:
    """With all that any of its files imports or starts, such as the step before the read's."""

    def find() -> list[Module]:
        drivers = [each.module for each in _looping_starters(job, project) if each.module]
        modules = with_dependencies([*job, *_fellow_steps(job, project)], project)
        started = (
            found
            for module in (*modules, *drivers)
            for word in (
                *_words_of_commands(module, project),
                *_words_in(*_shell_scripts(module, project).values()),
            )
            for name in dict.fromkeys([word, word.replace(".", "/")])
            if not name.endswith(".sh") and (found := project.run_target(name, module))
        )
        return with_dependencies([*modules, *started], project)

    return project.remember(("all that runs", *job), find)


def _looping_starters(job: list[Module], project: Project) -> list[Passage]:
    """A driver that starts a script again and again may fill its input anew each time."""

    def find() -> list[Passage]:
        found = (
            each
            for each in passages_with((".py", "notebook.run"), project)
            if _LOOP.search(each.text)
        )
        return [
            each
            for each in found
            if not is_test(each.path, project.root)
            and (_words_of_commands(each.module, project) if each.module else _is_shell(each))
        ]

    names = [rf"(?<![\w-]){re.escape(each.path.name)}\b" for each in job]
    names += [rf"""["'/]{re.escape(each.name)}["']""" for each in job if each.is_notebook]
    naming = re.compile("|".join(names))
    return [each for each in project.remember("looping starters", find) if naming.search(each.text)]


def _fellow_steps(job: list[Module], project: Project) -> list[Module]:
    """The other modules of a package from which a loop imports steps by name."""
    named = {
        name
        for each in loaders(Loading.AS_MODULE, project)
        if any(block.keyword == "for" for block in each.blocks())
        and not is_test(each.module.path, project.root)
        for name in _STEPS.findall(each.text)
    }
    folders = {each.path.parent for each in job if each.path.parent.name in named}
    steps = (each for each in project.files if each.parent in folders and each.suffix == ".py")
    found = (project.submodule(each.parent, [each.stem]) for each in (steps if folders else ()))
    return [each for each in found if isinstance(each, Module)]


def _is_shell(file: Passage) -> bool:
    return file.path.suffix in (".sh", ".bash", "")


def script_writes(module: Module, project: Project) -> list[Write]:
    """Those of the scripts and queries that the module starts, and of what starts it in a loop."""
    scripts = _shell_scripts(module, project).items()
    return [
        *_driver_writes(module, project),
        *_query_writes(module, project),
        *(Write(path, each.name) for each, text in scripts for path in shell.script_targets(text)),
    ]


def _query_writes(module: Module, project: Project) -> list[Write]:
    """Those of the SQL files that the module names, if it runs queries."""
    names = _QUERY_FILE.findall(module.text) if module.holds(r"\.sql\(") else ()
    queries = project.remember(
        "SQL files", lambda: [each for each in text_files(project) if each.suffix == ".sql"]
    )
    files = (each for name in names for each in queries if fnmatchcase(each.name, name))
    return [
        Write(shell.VARIABLE.sub(HOLE, path), each.name)
        for each in dict.fromkeys(files)
        for path in re.findall(SQL_WRITE, _text_of(each, project))
    ]


def _shell_scripts(module: Module, project: Project) -> dict[Path, str]:
    """The scripts and Makefiles that the module starts, and those that they start in turn."""

    def named(words: list[str]) -> list[Path]:
        names = ("Makefile" if each == "make" else each for each in words)
        own = [each for each in names if each.endswith((".sh", "Makefile"))]
        # A slash in front may follow a variable that holds the folder.
        places = (*own, *(each.lstrip("/") for each in own))
        return [base / name for name in places for base in project.bases(module)]

    def find() -> dict[Path, str]:
        texts: dict[Path, str] = {}
        started = named(_words_of_commands(module, project))
        for script in started:
            if script not in texts:
                texts[script] = _text_of(script, project)
                started += named(_words_in(texts[script]))
        return texts

    return project.remember(("shell scripts", module), find)


def _driver_writes(script: Module, project: Project) -> list[Write]:
    """The command that starts the script names its input, and does not write it."""
    found = []
    for driver in _looping_starters([script], project):
        if driver.module:
            found += file_writes(driver.module, project)
        else:
            lines = driver.text.replace("\\\n", " ").splitlines()
            others = "\n".join(each for each in lines if script.path.name not in each)
            found += (Write(each, driver.path.name) for each in shell.script_targets(others))
    return found


def _text_of(script: Path, project: Project) -> str:
    with suppress(SourceError):
        text = project.read(script).decode(errors="replace")
        return shell.of_makefile(text) if script.name == "Makefile" else text
    return ""


def _words_of_commands(module: Module, project: Project) -> list[str]:
    def find() -> list[str]:
        starting = [
            statement
            for name in _STARTERS
            for statement in module.mentions(name)
            if re.search(rf"\b{name}\s*\(", statement.masked)
        ]
        texts = [text for each in starting for text in _QUOTED.findall(each.text)]
        # A driver may keep its steps in a list.
        texts += _QUOTED_SCRIPT.findall(module.text) if starting else ()
        texts += _ACTIVITY.findall(module.text) if module.mentions("runMultiple") else ()
        if module.is_notebook:
            lines = (each.text for code in module.codes for each in code.statements)
            texts += filter(SHELL_MAGIC.match, (*lines, *other_code(module.source)))
        return _words_in(*texts)

    return project.remember(("words of commands", module), find)


def _words_in(*commands: str) -> list[str]:
    texts = (re.sub(r"\$\w+(?=/)", " ", each) for each in commands)
    words = (word for text in texts for word in re.findall(r"[\w./-]*\w", text))
    return [each for each in dict.fromkeys(words) if len(each) < 200]
