"""`isinstance`, for the types that a config is made of."""

from collections import abc

from sparklint.evaluate.values import CONSTANTS, External, Items, Table, Unknown, Value

_NOT_KNOWN = Unknown("a value's type is not known")
_BUILTINS: dict[str, type] = {each.__name__: each for each in (str, dict, list, tuple, set, bool)}
_KINDS: dict[str, type] = _BUILTINS | {
    f"{module}.{name}": getattr(abc, name)
    for module in ("collections.abc", "typing")
    for name in ("Mapping", "MutableMapping")
}


def is_instance(value: Value, kind: Value) -> Value:
    if isinstance(kind, Items) and kind.kind == "tuple":
        found = [is_instance(value, each.value()) for each in kind.entries]
        return True in found or (_NOT_KNOWN if _NOT_KNOWN in found else False)
    wanted = _KINDS.get(kind.name) if isinstance(kind, External) else None
    if wanted is None:
        return _NOT_KNOWN
    if isinstance(value, Table) and value.is_dict:
        return issubclass(dict, wanted)
    if isinstance(value, Table):
        return False if wanted in (str, dict, list) else _NOT_KNOWN
    if isinstance(value, Items) and value.kind in _BUILTINS:
        return issubclass(_BUILTINS[value.kind], wanted)
    return isinstance(value, wanted) if isinstance(value, CONSTANTS) else _NOT_KNOWN
