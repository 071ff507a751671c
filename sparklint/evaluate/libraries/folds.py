"""`functools.reduce` over known items."""

import libcst as cst

from sparklint.evaluate import members
from sparklint.evaluate.doubts import watch
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Unknown, Value, entry, iterated


def reduced(arguments: Arguments, node: cst.Call, env: Env) -> Value:
    if any(each.star or each.keyword for each in node.args) or len(node.args) not in (2, 3):
        return Unknown("the arguments of `reduce()` are not understood")
    items = iterated(arguments.get(1))
    if isinstance(items, Unknown):
        return Unknown(items.reason, items.inputs)
    first, *others = (*arguments.positional[2:], *items) or [entry(Unknown("`reduce()` fails"))]
    function, value = arguments.get(0), first.value()
    for each in others:
        value = members.apply(function, Arguments((entry(value), each)), node, env)
        if env.trial.is_cautious:
            value = watch.watched(value, env.site(node.args[0].value), env.trial)
    return value
