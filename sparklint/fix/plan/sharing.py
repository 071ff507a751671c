"""Whether a stored reader, which a schema would change, is also used elsewhere."""

import re

import libcst as cst

from sparklint.edit import chains
from sparklint.errors import Skip, SkipKind
from sparklint.reads.lookups import wrapped_call
from sparklint.reads.model import Variant
from sparklint.source.location import Site
from sparklint.source.module import Statement, branches, word_offsets
from sparklint.source.project import Project
from sparklint.source.reader_api import BUILDERS, TERMINALS
from sparklint.source.syntax import called_name, dotted, receiver_of
from sparklint.source.usage import assigned_name, users_of

_PLAIN_USE = re.compile(
    rf"[\s\\]*(?:\.[\s\\]*(?:{'|'.join(BUILDERS + TERMINALS)})\s*\(|(?::[^=]+)?=(?!=))"
)
_ONE_SIDE = re.compile(r"\s+if\b|(?<=\w)\s*\Z")


def shared_reader() -> Skip:
    reason = "the reader object is shared or handed on, so a schema could reach another read"
    return Skip(SkipKind.CODE_SHAPE, reason, "Build it from `spark.read` in the read's own chain")


def reader_variable(site: Site) -> str | None:
    name = dotted(chains.root(site))
    links = chains.links(site)
    is_all_reader = all(called_name(each.node) in BUILDERS + TERMINALS for each in links)
    return name if name and is_all_reader and not name.endswith((".read", ".readStream")) else None


def has_own_reader(site: Site) -> bool:
    """Whether the read's chain starts at `spark.read`, which is a new reader each time."""
    start = receiver_of(wrapped_call(site.node) or site.node)
    while start and called_name(start) in BUILDERS:
        start = receiver_of(start)
    return isinstance(start, cst.Attribute) and start.attr.value in ("read", "readStream")


def serves_later_reads(read: Site, variant: Variant, project: Project) -> bool:
    """Whether a listed path's schema could stay on a stored reader for the next path."""
    statement, variable = read.statement, reader_variable(read)
    made = variant.origin.statement if variant.origin else statement
    if made is statement or variable is None:
        return False
    if made.scope is not statement.scope:
        # It comes from a factory, so it is as new as the variable that holds it.
        own = (
            each for each in users_of(variable, statement, project) if each.scope is statement.scope
        )
        made = next((each for each in own if assigned_name(each) == variable), made)
    loops = [each for each in statement.blocks() if each.keyword in ("for", "while")]
    is_repeated = re.search(r"\b(?:for|lambda)\b", statement.masked) or not all(
        each.encloses(made) for each in loops
    )
    if is_repeated or made.scope is not statement.scope or "." in variable:
        return True
    later = (
        each
        for each in users_of(variable, made, project)
        if each.order > statement.order or each.scope is not statement.scope
    )
    return any(not _exclude_each_other(statement, each) for each in later)


def _exclude_each_other(first: Statement, later: Statement) -> bool:
    if first.scope is not later.scope:
        return False
    if any(block.keyword == "try" for block in first.blocks()):
        return False
    rivals = {branches(each)[0] for each in later.blocks() if not each.encloses(first)}
    own = (each for each in first.blocks() if each.keyword in ("if", "elif"))
    return first.keyword == "return" or any(branches(each)[0] in rivals for each in own)


def reader_escapes(read: Site, variant: Variant, project: Project) -> bool:
    """A stored reader is safe to change only if every use is a plain call in the read's file."""
    statement, variable = read.statement, reader_variable(read)
    made = variant.origin.statement if variant.origin else statement
    uses = len(list(word_offsets(statement.masked, variable))) if variable else 0
    if variant.is_shared_reader or uses > 1 + (assigned_name(statement) == variable):
        return True
    if made is statement:
        return _may_be_kept_as_read(read, project)
    holders = [(statement, variable), (made, assigned_name(made))]
    if made.scope is not statement.scope and _is_made_for_each_call(made, project):
        holders.pop()
    elif made.scope is not statement.scope and (variant.callers or made.keyword == "return"):
        return True  # One call's schema would stay on it for the next, which may pass none.
    return any(
        user.module is not statement.module or not _is_plain_use(user, name)
        for holder, name in holders
        if name
        for user in users_of(name, holder, project)
    )


def _may_be_kept_as_read(read: Site, project: Project) -> bool:
    """After `self.read = spark.read`, `self.read` only looks like a new reader."""

    def is_done() -> bool:
        return any(each.holds(r"\.read\s*=.*\.read\b") for each in project.modules_with("read"))

    is_session = re.search(r"(?i)(?:spark|session)\w*\.read$", dotted(chains.root(read)) or "")
    return not is_session and project.remember("keeps a reader as read", is_done)


def _is_made_for_each_call(made: Statement, project: Project) -> bool:
    """Whether a function builds the reader and does nothing with it but return it."""
    factory, name = made.scope, assigned_name(made)
    if not factory or factory.keyword != "def" or factory.is_decorated(r"\w*cache\w*"):
        return False
    if made.keyword == "return":
        return True
    users = users_of(name, made, project) if name and "." not in name else []
    return bool(users) and all(
        each.scope is factory and (each.keyword == "return" or _is_plain_use(each, name or ""))
        for each in users
    )


def _is_plain_use(statement: Statement, name: str) -> bool:
    masked, last = statement.masked, name.rpartition(".")[2]
    for offset in word_offsets(masked, last):
        end = offset + len(last)
        is_attribute = masked[offset - 1 : offset] == "."
        if is_attribute != ("." in name):
            continue
        is_kept = assigned_name(statement) == name and _ONE_SIDE.match(masked, end)
        if not masked.endswith(name, 0, end) or not (is_kept or _PLAIN_USE.match(masked, end)):
            return False
    # `other = reader.option(...)` gives the same object a name that is not searched for.
    target = assigned_name(statement)
    is_alias = target not in (None, name) and not re.search(
        rf"\.\s*(?:{'|'.join(TERMINALS)})\s*\(", masked
    )
    return not is_alias or name not in masked
