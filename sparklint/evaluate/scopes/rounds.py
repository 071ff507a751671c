"""Goes through a `for` loop over known items round by round, as far as a `break`."""

from collections.abc import Iterator

from sparklint.evaluate.scopes import control, running
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Unknown
from sparklint.source.module import Statement

_MAX_UNROLLED = 500


def holds(loop: Statement, keyword: str) -> bool:
    return any(each.keyword == keyword and each.scope is loop.scope for each in loop.descendants())


def are_known(loop: Statement, env: Env) -> bool:
    items = control.loop_items(loop, env)
    if isinstance(items, Unknown) or len(items) > _MAX_UNROLLED:
        return False
    # A jump in a `finally` cancels the one that led to it.
    finals = (each for each in loop.descendants() if each.keyword == "finally")
    return not any(holds(each, jump) for each in finals for jump in running.JUMPS)


def each_round(loop: Statement, env: Env) -> Iterator[Env]:
    """`env` is outside the loop, whose rounds `are_known`."""
    items = control.loop_items(loop, env)
    assert not isinstance(items, Unknown)
    breaks = [e for e in loop.descendants() if e.keyword == "break" and _innermost(e) is loop]
    for index in range(len(items)):
        yield env.in_round(loop, index)
        if any(running.runs(each, env.moved(loop).in_round(loop, index)) for each in breaks):
            return


def _innermost(jump: Statement) -> Statement | None:
    return next((each for each in jump.ancestors() if each.keyword in control.LOOPS), None)


def in_order(statements: list[Statement], env: Env) -> Iterator[tuple[Statement, Env | None]]:
    """Each of a scope's statements, once for each round of the loops around it.

    A statement in a loop whose rounds are not known comes once, with None.
    """
    while statements:
        loop = finished_loop(statements[0], env)
        inside = [each for each in statements if loop.encloses(each)] if loop else statements[:1]
        statements = statements[len(inside) :]
        if loop and are_known(loop, env):
            for each in each_round(loop, env):
                yield from in_order(inside, each)
        else:
            yield from ((each, None if loop else env) for each in inside)


def finished_loop(statement: Statement, env: Env) -> Statement | None:
    """The outermost loop around the statement that `env` is not in."""
    unrolled = dict(env.iterations)
    for block in statement.blocks():
        if block.keyword in control.LOOPS and block not in unrolled and not block.encloses(env.at):
            return block
    return None
