"""From a function out to its callers, which give each parameter its value."""

from itertools import dropwhile

import libcst as cst

from sparklint.evaluate import members
from sparklint.evaluate.calls import callers, classes, functions, handed
from sparklint.evaluate.doubts import unseen
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.scopes import control
from sparklint.evaluate.trial import DeadEnd, Env, Frame, Trial
from sparklint.evaluate.values import (
    NO_GUESS,
    SparkType,
    Table,
    Unknown,
    Value,
    entry,
)
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.syntax import dotted

_SHORT_WAY = 3


def parameter(name: str, env: Env) -> Value:
    frame, trial = env.frame, env.trial
    function = frame.scope
    assert function
    if frame.arguments is None and (own := classes.own_receiver(name, frame)):
        return own
    choose_caller(frame, trial)
    if frame.arguments is None:
        return _without_caller(function, name, env)
    value = frame.arguments[name].value()
    if isinstance(value, Unknown) and functions.is_schema_name(name) and value.guess is NO_GUESS:
        return SparkType(None)
    return value.shared() if isinstance(value, Reader) and frame.caller else value


def _without_caller(function: Statement, name: str, env: Env) -> Value:
    written = functions.declared(function)[name]
    if written.star == "**":
        return Table({}, Unknown(f"no caller of `{function.name}()` shows what `**{name}` holds"))
    annotation = written.annotation and dotted(written.annotation.annotation)
    if annotation and annotation.endswith("DataFrameReader"):
        why = Unknown(f"the reader `{name}` comes from the caller")
        return Reader(Site(function, written), rest=why, is_shared=True)
    default = functions.default_of(function, name, env.trial)
    guess = default.value() if default else NO_GUESS
    if env.trial.is_hypothetical:
        return Unknown(f"`{name}` comes from the caller", guess=guess)
    return runtime.given(env, name, f"parameter of {function.name}()", guess)


def choose_caller(frame: Frame, trial: Trial) -> None:
    """Take one of the calls to this frame's function as the one that is running."""
    function = frame.scope
    if frame.arguments is not None or frame.has_chosen_caller or not trial.follows_callers:
        return
    assert function
    frame.has_chosen_caller = True
    if function.is_decorated("(?:click|command|callback|fixture)"):
        return  # A framework passes the arguments, whatever the call in the code says.
    chosen = [each for each in trial.frames.values() if each.has_chosen_caller]
    active = {each.scope for each in chosen if _is_called_from(each, frame)}
    further = unseen.further_calls(function, trial) if trial.is_cautious else []
    statements = callers.mentions_of(function, trial.project)
    statements = list(dict.fromkeys([*statements, *(each.statement for each in further)]))

    def calls_in(statement: Statement) -> list[Site]:
        more = [each for each in further if each.statement is statement]
        return callers.calls_in(statement, function, trial) + more

    if trial.caller_modules is not None:
        statements = [each for each in statements if each.module in trial.caller_modules]
    if len(chosen) > (functions.MAX_CALL_DEPTH if trial.caller_modules is None else _SHORT_WAY):
        return
    is_recursive = any(
        each.scope in active and calls_in(each)
        for each in (statements if trial.is_cautious else ())
    )
    # Those after the first real call are only parsed if a path gets to them.
    statements = list(
        dropwhile(
            lambda each: each.scope in active or not calls_in(each),
            statements,
        )
    )
    if not statements:
        return
    # The read's own function gets one more path, for the callers that we cannot see.
    imagined = int(function is trial.start)
    # If the project itself may call it in other ways, a last path has unknown arguments.
    hidden = int(trial.is_cautious and (is_recursive or unseen.is_called_unseen(function, trial)))
    index = trial.choose(("caller", function), imagined + len(statements) + hidden) - imagined
    trial.is_hypothetical |= index < 0
    if index not in range(len(statements)):
        return
    sites = calls_in(statements[index])
    if not sites or statements[index].scope in active:
        raise DeadEnd
    enter_from(sites[trial.choose(("call", function), len(sites))], frame, trial)


def enter_from(site: Site, frame: Frame, trial: Trial) -> None:
    """Give the frame of a function the arguments of the call at `site`."""
    function = frame.scope
    assert function and isinstance(site.node, cst.Call)
    there = control.env_at(site, trial.before(site.statement))
    target = members.callee(site.node, there)
    by_pool = handed.handed_in(site.node)
    run = by_pool and handed.function_run_by(site.node, there)
    if by_pool and run and run.statement is function:
        target, given = run, handed.arguments(by_pool, there)
        there = there._replace(is_deferred=True)
    else:
        given = None
    if isinstance(target, Class):
        target = Function(function, receiver=entry(classes.own_instance(frame)))
    if isinstance(target, Unknown) and trial.is_cautious:
        return
    if not isinstance(target, Function) or target.statement is not function:
        raise DeadEnd
    frame.arguments = functions.bind(target, given or functions.arguments(site.node, there), trial)
    frame.caller = site
    frame.entered_from = there._replace(
        is_deferred=there.is_deferred or functions.runs_later(function)
    )
    trial.via.append(site)


def _is_called_from(inner: Frame, outer: Frame) -> bool:
    """Whether the callers chosen so far lead from one frame out to the other."""
    for _ in range(functions.MAX_CALL_DEPTH + 1):
        if inner is outer or inner.entered_from is None:
            break
        inner = inner.entered_from.frame
    return inner is outer
