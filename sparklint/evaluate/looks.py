"""The uses of a dict, list or reader that leave it as it is. Any other may change it."""

import libcst as cst

from sparklint.source.location import Site
from sparklint.source.reader_api import BUILDERS, TERMINALS
from sparklint.source.syntax import called_name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEXT_METHODS = _words(
    """format format_map join lower upper title capitalize casefold strip lstrip rstrip replace
    split rsplit partition rpartition startswith endswith removeprefix removesuffix splitlines"""
)
METHODS = TEXT_METHODS - {"format"} | _words(
    """get items keys values copy index count union intersection difference issubset issuperset
    isdisjoint sections has_section has_option getboolean getint getfloat write _asdict _replace
    model_dump fieldNames jsonValue simpleString toDDL treeString"""
)
"""They only look at the object that they are called on."""

CALLS = (
    frozenset(BUILDERS + TERMINALS)
    | TEXT_METHODS
    | _words(
        """print pprint pformat display len str repr bool int float id type isinstance
        issubclass super hasattr any all dump dumps safe_dump write deepcopy asdict debug info warn
        warning error exception critical
        log log_params select selectExpr drop dropna dropDuplicates fillna groupBy groupby
        orderBy partitionBy agg isin toDF createDataFrame withColumnsRenamed"""
    )
)
"""Outside the project, functions and methods of these names only look at their arguments."""

COPIES = _words("dict OrderedDict list tuple set frozenset sorted reversed copy tqdm")
"""They take the items out of their argument."""
LOOPS = _words("map imap starmap filter max min sum iter chain product islice parallelize sort")
"""They leave their argument as it is, but hand its items on to other code."""
PAIRS = _words("zip enumerate")
MERGES = _words("update extend")
"""They copy their argument's items into the object that they are called on."""
PUTS = _words("append insert add setdefault")
"""They put their argument into the object that they are called on."""

_GROUPS = (cst.Element, cst.StarredElement, cst.Tuple, cst.List)
_STORES = (cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.Del, cst.For, cst.CompFor)


def storing(site: Site) -> cst.CSTNode | None:
    """The assignment, loop or `del` that has this expression among its targets."""
    node = site.node
    for above in site.statement.parsed.ancestors(node):
        if not isinstance(above, _GROUPS):
            is_target = isinstance(above, (*_STORES, cst.NamedExpr)) and above.target is node
            return above if is_target or isinstance(above, cst.AsName) else None
        node = above
    return None


def parent(site: Site) -> cst.CSTNode | None:
    return site.statement.parsed.parents.get(site.node)


def call_of(site: Site) -> cst.Call | None:
    """`a(...)` for `a`."""
    above = parent(site)
    return above if isinstance(above, cst.Call) and above.func is site.node else None


def method_call(site: Site) -> cst.Call | None:
    """`a.b(...)` for `a`."""
    above = parent(site)
    return call_of(site._replace(node=above)) if isinstance(above, cst.Attribute) else None


def passed_to(site: Site) -> cst.CSTNode | None:
    """The call or class header that has this expression as an argument."""
    above = parent(site)
    return site.statement.parsed.parents[above] if isinstance(above, cst.Arg) else None


def sets_options(call: cst.Call) -> bool:
    """Whether a call on a reader leaves something set on it."""
    return (
        called_name(call) not in TERMINALS or len(call.args) > 1 or any(a.star for a in call.args)
    )


def is_used_up(site: Site) -> bool:
    """Whether a generator or view is read to its end where it is written."""
    above = parent(site)
    if isinstance(above, cst.Arg):
        call = passed_to(site)
        name = called_name(call) if call else None
        is_picked_from = name == "next" and isinstance(site.node, cst.GeneratorExp)
        return bool(above.star) or is_picked_from or name in CALLS | COPIES | PAIRS | MERGES
    if isinstance(above, cst.Assign):
        return all(isinstance(each.target, cst.Tuple | cst.List) for each in above.targets)
    return isinstance(above, cst.For | cst.CompFor | cst.StarredElement | cst.ComparisonTarget)


def is_deferred(site: Site) -> bool:
    """Whether the expression may be evaluated after its statement has ended."""
    return any(
        isinstance(above, cst.Lambda)
        or (isinstance(above, cst.GeneratorExp) and not is_used_up(site._replace(node=above)))
        for above in site.statement.parsed.ancestors(site.node)
    )


def literal_key(node: cst.Subscript) -> str | int | None:
    inner = node.slice[0].slice
    return literal(inner.value) if isinstance(inner, cst.Index) and len(node.slice) == 1 else None


def literal(node: cst.CSTNode) -> str | int | None:
    """A string or a number that is written out."""
    if isinstance(node, cst.SimpleString) and not node.prefix and "\\" not in node.value:
        return node.raw_value
    return node.evaluated_value if isinstance(node, cst.Integer) else None


def parameters(found: cst.Parameters) -> dict[str, cst.Param]:
    every = (
        *found.posonly_params,
        *found.params,
        found.star_arg,
        *found.kwonly_params,
        found.star_kwarg,
    )
    return {each.name.value: each for each in every if isinstance(each, cst.Param)}
