"""What a cell calls the classes that new code needs, and which of them it must import."""

import re
from itertools import chain, count, groupby

from sparklint.edit import import_lines
from sparklint.edit.placement import is_marimo
from sparklint.edit.splice import Splice
from sparklint.edit.style import indent_unit
from sparklint.source.bindings import absorbed_modules, binds, star_imports
from sparklint.source.loaders import Loading, loaders, loaders_of
from sparklint.source.module import Module, Statement
from sparklint.source.namespaces import closure, in_sight, star_importers
from sparklint.source.passages import found_in_scripts
from sparklint.source.project import Project
from sparklint.source.usage import share_names

_TYPES = "pyspark.sql.types"
_ALIASED = re.compile(
    r"(?:import\s+pyspark\.sql\.|from\s+pyspark\.sql\s+import\b[^*]*?\b)types\b(?:\s+as\s+(\w+))?"
)
_COMPUTED_RUN = r"""%run\s+(?:-\w+\s+)*["']?[^\s{$]*[{$]|run_line_magic\(\s*["']run"""


class Imports:
    """For the code that stands from `anchor` on. Other cells may not have run, so do not count."""

    def __init__(self, anchor: Statement, project: Project) -> None:
        self._anchor, self._project = anchor, project
        self._earlier = import_lines.imports_before(anchor)
        self._wanted: dict[str, set[str]] = {}
        aliased = next(filter(None, (_ALIASED.match(each.masked) for each in self._earlier)), None)
        bare = _TYPES if aliased and aliased[0].startswith("import") else "types"
        self._prefix = (aliased[1] or bare) if aliased else None

    def want(self, source: str, name: str) -> None:
        if not self.has(source, name):
            self._wanted.setdefault(source, set()).add(name)

    def has(self, source: str, name: str) -> bool:
        star = r"|\*" if source.startswith(("pyspark", "typing")) else ""  # Others have `__all__`.
        named = re.compile(rf"\b{name}\b(?!\s+as\b){star}")
        return any(named.search(each.masked) for each in self._from(source))

    def qualify(self, name: str) -> str:
        """For a class of `pyspark.sql.types`."""
        if self._prefix and not self.has(_TYPES, name):
            return f"{self._prefix}.{name}"
        if self.can_import(_TYPES, name):
            self.want(_TYPES, name)
            return name
        alias = self._project.remember(("types alias", self._anchor.module), self._new_alias)
        self.want("pyspark.sql", f"types as {alias}")
        return f"{alias}.{name}"

    def can_import(self, source: str, name: str) -> bool:
        """Whether the name means nothing else here, and nothing else can take its place."""
        module, function = self._anchor.module, self._anchor.scope
        if function and not self.has(source, name):
            inside = [each for each in module.mentions(name) if function.encloses(each)]
            if inside and not any(binds(each, name) for each in inside):
                return False  # An import would make it local, and unbound above that line.
        return self._project.remember(
            ("can import", module, name), lambda: _can_import(source, name, module, self._project)
        )

    def edits(self) -> tuple[list[Splice], list[str]]:
        """The edits among the existing imports, and the lines that found no place there."""
        splices, lines, homeless = [], [], []
        indent = indent_unit(self._anchor.module)
        for source in sorted(self._wanted):
            names = import_lines.in_import_order(list(self._wanted[source]))
            line = import_lines.import_line(source, names, indent)
            same = [] if " as " in line else self._from(source)[-1:]
            if same and (splice := import_lines.extended_import(same[0], names, indent)):
                splices.append(splice)
            else:
                lines.append(line)
        lines.sort(key=import_lines.is_standard, reverse=True)
        for _, neighbours in groupby(lines, self._place_of):
            together = list(neighbours)
            if splice := self._inserted("\n".join(together)):
                splices.append(splice)
            else:
                homeless += together
        return splices, homeless

    def _inserted(self, lines: str) -> Splice | None:
        return import_lines.inserted_among_imports(self._anchor, lines, self._project)

    def _place_of(self, line: str) -> int | str:
        """Lines of the standard library that go to one place start one section there."""
        splice = self._inserted(line) if import_lines.is_standard(line) else None
        return splice.start if splice else line

    def _from(self, source: str) -> list[Statement]:
        return [each for each in self._earlier if each.masked.split()[:2] == ["from", source]]

    def _new_alias(self) -> str:
        module = self._anchor.module
        if is_marimo(module):
            wishes = ["_T"]
        else:
            # Another library's `import *` could bring a `T` of its own.
            wishes = ["spark_types"] if star_imports(module) else ["T", "spark_types"]
        names = chain(wishes, (f"{wishes[-1]}_{number}" for number in count(2)))
        return next(each for each in names if self._can_be_alias(each))

    def _can_be_alias(self, name: str) -> bool:
        mentions = mentions_in_sight(name, self._anchor.module, self._project)
        bound = [each for each in mentions if binds(each, name)]
        return not mentions or (bool(bound) and all(_ALIASED.match(e.masked) for e in bound))


def mentions_in_sight(name: str, module: Module, project: Project) -> list[Statement]:
    """In the module, and in those that may share its globals."""
    others = (each for each in project.modules_with(name) if shares_globals(module, each, project))
    return [each for other in dict.fromkeys([module, *others]) for each in other.mentions(name)]


def shares_globals(one: Module, other: Module, project: Project) -> bool:
    """A `%run` whose target is not found may mean any notebook, and `exec` or `cat` any script."""

    def computes_a_run() -> bool:
        return any(each.holds(_COMPUTED_RUN) for each in project.runners_naming(""))

    def meeting_by_stars(module: Module) -> set[Module]:
        takers = closure(module, lambda each: star_importers(each, project))
        return {seen for each in takers for seen in in_sight(each, project)}

    def runs_unknown(module: Module) -> bool:
        return project.remember(
            ("runs unknown", module), lambda: None in absorbed_modules(module, project)
        )

    are_notebooks = one.is_notebook and other.is_notebook
    is_unclear = are_notebooks and (runs_unknown(one) or runs_unknown(other))
    is_unclear |= are_notebooks and project.remember("computes a run", computes_a_run)
    is_unclear |= other in project.remember(
        ("meeting by stars", one), lambda: meeting_by_stars(one)
    )
    is_unclear |= any(loaders_of(each, Loading.EXEC, project) for each in (one, other))
    is_unclear |= are_notebooks and bool(loaders(Loading.EXEC, project))
    is_unclear |= bool(found_in_scripts(r"\b(cat) [^\n|]*\.py\b", project))
    return is_unclear or share_names(one, other, project)


def _can_import(source: str, name: str, module: Module, project: Project) -> bool:
    if is_marimo(module) or star_imports(module):
        return False
    library = source.partition(".")[0]
    mentions = mentions_in_sight(name, module, project)
    bound = [each for each in mentions if binds(each, name)]
    is_own = re.compile(rf"(?s)from {library}(?!.*\bas\s+{name}\b)")
    if not all(is_own.match(each.masked) for each in bound):
        return False
    has_star = any(re.search(rf"from {library}\S* import \*", e.module.text) for e in mentions)
    # A name that is used and never bound comes from somewhere that we cannot see.
    return not mentions or bool(bound) or has_star
