"""Whether a statement has run on the current path, given branches, jumps and exceptions."""

import re
from functools import partial

import libcst as cst

from sparklint.evaluate.doubts import references
from sparklint.evaluate.objects import OpenFile
from sparklint.evaluate.scopes import control, key_errors
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    External,
)
from sparklint.source.location import Site
from sparklint.source.module import Statement, branches
from sparklint.source.syntax import called_name

JUMPS = ("return", "break", "continue")
_HIDES = re.compile(r"suppress|ExitStack|[rR]aises")


def runs(statement: Statement, env: Env) -> bool:
    """Whether `statement` has run by the time that the path gets to `env.at`."""
    target = env.at
    blocks = [block for block in statement.blocks() if not block.encloses(target)]
    as_jump = statement.keyword == "break" or (statement.keyword == "return" and target is None)
    if not _are_taken(blocks, statement, env, as_jump):
        return False
    if env.trial.is_cautious:
        return not any(_jumps_over(each, statement, env) for each in jumps_before(statement, env))
    exits_matter = [block for block in blocks if block.keyword in control.LOOPS]
    if target is not None and not exits_matter:
        return True
    outermost = None if target is None else exits_matter[0]
    return not control.is_cut_off(
        statement,
        outermost,
        partial(_holds, env),
    )


def _holds(env: Env, header: Statement) -> bool:
    return control.decide(control.condition(header, env), env.outside(header), header)


def _are_taken(blocks: list[Statement], statement: Statement, env: Env, as_jump: bool) -> bool:
    for block in blocks:
        last = block.children[-1]
        whole = env.outside(block)
        if env.trial.is_cautious and _has_stopped(block, whole):
            is_unfinished = statement is last or statement.keyword == "return"
            return not is_unfinished and env.choose((statement, "ran"), 2) == 1
        leaves = last.keyword == "raise" or (last.keyword == "return" and env.at is not None)
        if leaves and not as_jump and not _may_jump_back(block, env):
            return False
        if not _is_taken(block, whole):
            return False
    return True


def _may_jump_back(block: Statement, env: Env) -> bool:
    """Whether a block that ends in `return` or `raise` can be left in another way before that."""
    inner = block.descendants() if env.trial.is_cautious else ()
    return any(each.keyword in ("break", "continue") for each in inner)


def _has_stopped(block: Statement, env: Env) -> bool:
    """Whether an exception left the block half-way, and the path went on all the same."""
    if block.keyword == "with":
        return not always_ends(block, env) and env.choose((block, "stopped"), 2) == 1
    first = branches(block)[0]
    if first.keyword != "try" or block.keyword == "finally":
        return False
    around = env.at.blocks() if env.at else []
    here = next((each.keyword for each in around if branches(each)[0] is first), None)
    if here == "finally" and env.choose((first, "stopped"), 2):
        return True
    if block is not first or here == "else":
        return False
    return here == "except" or not _is_taken(first, env)


def always_ends(block: Statement, env: Env) -> bool:
    """Whether this is a `with` that hides no exception."""
    if block.keyword != "with" or not env.trial.is_cautious:
        return block.keyword == "with"
    node = block.parsed.node
    return isinstance(node, cst.With) and all(
        called_name(item.item) == "open"
        or all(
            isinstance(each, OpenFile)
            or (isinstance(each, External) and not _HIDES.search(each.name))
            for each in references.roughly(Site(block, item.item), env.trial, as_callee=True)
        )
        for item in node.items
    )


def jumps_before(statement: Statement, env: Env) -> list[Statement]:
    """Each `return`, `break` and `continue` above the statement in its scope."""

    def find() -> list[Statement]:
        every = statement.scope.descendants() if statement.scope else statement.code.statements
        return [e for e in every if e.keyword in JUMPS and e.scope is statement.scope]

    found = env.trial.project.remember(("jumps", statement.scope or statement.code), find)
    return [each for each in found if each.order < statement.order]


def _jumps_over(jump: Statement, statement: Statement, env: Env) -> bool:
    loops = [each for each in jump.blocks() if each.keyword in control.LOOPS]
    if jump.keyword == "return":
        # A function's result is its first `return` that runs, so the earlier ones have not.
        if env.at is not None or statement.keyword == "return":
            return False
    elif not loops or not loops[-1].encloses(statement) or loops[-1].encloses(env.at):
        return False
    if any(each.keyword == "finally" for each in statement.blocks()):
        return env.choose((jump, statement), 2) == 1
    if not all(loop.encloses(statement) for loop in loops):
        return env.choose(jump, 2) == 1
    blocks = [each for each in jump.blocks() if not each.encloses(statement)]
    return _are_taken(blocks, jump, env.moved(statement), as_jump=True)


def _is_taken(header: Statement, env: Env) -> bool:
    first, target = branches(header)[0], env.at
    is_rival = target is not None and any(
        block is not header and branches(block)[0] is first for block in target.blocks()
    )
    if first.keyword == "if":
        return not is_rival and bool(control.branch_verdict(header, partial(_holds, env)))
    if header.keyword == "case" and header.parent:
        cases = header.parent.children
        return not header.parent.encloses(target) and (
            env.choose(header.parent, len(cases) + 1) == cases.index(header)
        )
    if first.keyword == "try" and header.keyword != "finally":
        # With no handler that goes on, the path only continues if the body ran to its end.
        handlers = [each for each in _later_branches(first) if _recovers(each)]
        failure = key_errors.handler_of(first, handlers, env) if env.trial.is_cautious else None
        if failure is None:
            failure = env.choose(first, len(handlers) + 1)
        return (
            header in handlers[failure - 1 : failure] if header.keyword == "except" else not failure
        )
    if header.keyword == "else":
        return env.choose(header, 2) == 0
    return True


def _later_branches(first: Statement) -> list[Statement]:
    siblings = first.parent.children if first.parent else first.code.statements
    return [each for each in siblings if each.keyword == "except" and branches(each)[0] is first]


def _recovers(handler: Statement) -> bool:
    last = handler.children[-1] if handler.children else None
    if any(each.keyword in ("continue", "break", "return") for each in handler.descendants()):
        return True
    return (
        last is not None and last.keyword != "raise" and not re.search(r"\b_?exit\(", last.masked)
    )
