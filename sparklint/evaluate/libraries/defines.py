"""The values that `--define` and the config give to what the code leaves open."""

from collections.abc import Iterator
from pathlib import Path

from sparklint.discovery import Patterns
from sparklint.evaluate.calls import parameters
from sparklint.evaluate.trial import Env, Trial
from sparklint.evaluate.values import Lazy
from sparklint.source.defines_taken import names_taken


def defined(name: str, env: Env) -> str | None:
    """Each of several values is a path of its own through the code."""
    trial, config = env.trial, env.trial.project.config
    scope = _scope(name, env)
    given = (config.define if scope is None else config.per_file_define[scope]).get(name)
    if given is None:
        return None
    names_taken(trial.project).add(name)
    values = (given,) if isinstance(given, str) else given
    value = values[trial.choose(("define", scope, name), len(values))]
    trial.memo["define", name, value] = Lazy(lambda: value)
    return value


def used_on(trial: Trial) -> list[tuple[str, str]]:
    """The names and values that this path through the code has taken."""
    config = trial.project.config
    keys = trial.memo if config.define or config.per_file_define else ()
    return [key[1:] for key in keys if isinstance(key, tuple) and key[0] == "define"]


def _scope(name: str, env: Env) -> str | None:
    """The last pattern for the file that makes the read, asks for the value, or calls."""
    project = env.trial.project
    scopes = [scope for scope, own in project.config.per_file_define.items() if name in own]
    for file in _files(env) if scopes else ():
        for scope in reversed(scopes):
            if Patterns(project.config.root, [scope], is_final=True).verdict(str(file)):
                return scope
    return None


def _files(env: Env) -> Iterator[Path]:
    start = next(iter(env.trial.frames.values()), env.frame)
    if env.frame.caller:
        yield env.frame.caller.statement.module.path
    yield from (start.module.path, env.frame.module.path)
    if start.scope and start.scope.keyword == "def":
        parameters.choose_caller(start, env.trial)
    yield from [site.statement.module.path for site in env.trial.via]
