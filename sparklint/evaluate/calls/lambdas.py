"""A lambda as a value, and the result of calling it."""

from dataclasses import dataclass

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import functions
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Thunk, Unknown, Value, entry

_TOO_HARD = Unknown("the result of a lambda is too hard to follow")


@dataclass(frozen=True, eq=False, kw_only=True)
class Lambda(Unknown):
    """Unknown to all but a call."""

    node: cst.Lambda
    env: Env


def made(node: cst.Lambda, env: Env) -> Lambda:
    return Lambda("the value is a lambda", node=node, env=env)


def result(function: Lambda, given: Arguments, caller: Env) -> Value:
    env, declared = function.env, function.node.params
    names = [each.name.value for each in declared.params]
    passed = dict(zip(names, given.positional, strict=False)) | dict(given.keywords)
    is_plain = passed.keys() == looks.parameters(declared).keys() and not given.rest
    if not is_plain or len(caller.rounds) >= functions.MAX_CALL_DEPTH:
        return _TOO_HARD
    if env.trial.is_cautious and (env.frame, env.at) != (caller.frame, caller.at):
        if env.frame.scope:
            return _TOO_HARD  # Nothing tells what the globals are by the time that it runs.
        gone: dict[str, Thunk] = dict.fromkeys(env.names, entry(_TOO_HARD).value)
        env = env._replace(names=gone, is_deferred=True)
    elif env.trial.is_cautious and env.names is not caller.names:
        return _TOO_HARD  # It is from another round of a comprehension.
    env.trial.calls += 1
    inside = env.binding({name: each.value for name, each in passed.items()})
    return inside._replace(rounds=(*caller.rounds, env.trial.calls)).evaluate(function.node.body)
