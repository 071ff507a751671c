"""A class whose `__new__` makes one instance, and hands that out ever after."""

import re

from sparklint.evaluate import looks
from sparklint.evaluate.calls import callers, functions
from sparklint.evaluate.doubts import references, unseen
from sparklint.evaluate.objects import Class
from sparklint.evaluate.trial import Trial
from sparklint.source.module import Statement


def holder_in(method: Statement | None) -> str | None:
    """`cls._instance`, if the method is such a `__new__`."""
    if not method or method.name != "__new__" or not method.children or method.decorators:
        return None
    own = functions.first_parameter(method)
    last = re.fullmatch(rf"return\s+({own}\.\w+)\s*", method.children[-1].masked)
    if last is None:
        return None
    holder = re.escape(last[1])
    makes = re.compile(rf"{holder}\s*=\s*(?:super\([^()]*\)|object)\.__new__\({own}\)\s*").fullmatch
    tests = re.compile(
        rf"if\s+(?:{holder} is None|not {holder}|not hasattr\({own},[^()]*\))\s*:"
    ).match
    others = [each for each in method.descendants() if each is not method.children[-1]]
    made = [each for each in others if makes(each.masked)]
    # The rest may only take a lock, or set the new object up.
    is_handed_on = re.compile(rf"\b{own}\b(?!\.\w)|{holder}\b(?!\.\w)|^return\b").search
    is_plain = not any(
        is_handed_on(e.masked) for e in others if e not in made and not tests(e.masked)
    )
    return last[1] if len(made) == 1 and is_plain else None


def class_of_object(name: str | None, method: Statement | None) -> Class | None:
    """The method's class, if `name` is its `self` or `cls`, or the instance that it makes."""
    if name and method and method.scope and name == holder_in(method):
        return Class(method.scope)
    return functions.class_of_receiver(name, method)


def is_plain(owner: Class, trial: Trial) -> bool:
    """Whether it is one, and is the same whichever call comes first."""

    def find() -> bool:
        makers = [each for each in references.methods(owner, trial) if each.name == "__new__"]
        holder = holder_in(makers[0]) if len(makers) == 1 else None
        if not holder or makers[0].scope is not owner.statement or callers.subclasses(owner, trial):
            return False
        uses = references.of_attribute(holder.partition(".")[2], owner, trial)
        calls = (looks.call_of(e.site) for e in references.of_definition(owner.statement, trial))
        is_private = all(each.site.statement.scope is makers[0] for each in uses)
        return (
            is_private
            and not any(each.args for each in calls if each)
            and not unseen.is_built_unseen(owner, trial)
        )

    return trial.project.remember(("singleton", owner), find)
