"""From one variant of a read to the data set that it asks Spark for, or the reason why not."""

import re
from dataclasses import replace

from sparklint.errors import Skip, SkipKind
from sparklint.reads import program
from sparklint.reads.model import Read, Variant
from sparklint.reads.patterns import path_pattern
from sparklint.reads.setters import TIME_ZONE
from sparklint.reads.settings import spark_settings
from sparklint.reads.values import Unknown
from sparklint.record.recorder import FORMATS
from sparklint.resolve.advice import (
    Unblockable,
    best_fit,
    for_job,
    map_remedy,
    not_known,
    or_record,
)
from sparklint.resolve.copies import unmapped
from sparklint.resolve.holes import filled
from sparklint.resolve.job_version import job_version
from sparklint.resolve.locate import locate, mapped
from sparklint.resolve.overrides import with_types
from sparklint.resolve.own_output import refuse_own_output
from sparklint.resolve.working_folder import refuse_linked_script, refuse_moved_start
from sparklint.source import comments
from sparklint.source.location import Location
from sparklint.source.module import Module
from sparklint.source.project import Project
from sparklint.storage.dataset import DataSet
from sparklint.storage.globs import unescape

_DATA_COMMENT = re.compile(r"""sparklint:.*?\bdata=(?:"([^"]+)"|'([^']+)'|(\S+))""")
# Credentials and file system classes. They do not change how data is parsed.
_FOR_HADOOP = re.compile(r"(?:spark\.hadoop\.)?fs\.")
_HIDES_INPUT = r"linerecordreader\.(?:line\.)?maxlength|input\.pathFilter\.class|files\.ignoredPath"
_PATH_OPTIONS = ("basepath", "rowvalidationxsdpath")
_BY_HAND = {
    "cloudfiles": (
        "Auto Loader runs only on Databricks",
        "Print the schema with `sparklint schema PATH` and pass it with .schema(...)",
    ),
    "excel": (
        "open-source Spark cannot read Excel",
        "Print `df.schema` once where the job runs, and pass that with .schema(...)",
    ),
}


def named_data(place: Location, project: Project) -> str | None:
    """The path in a `# sparklint: data=PATH` comment."""
    near = comments.around(place, project)
    found = next(filter(None, map(_DATA_COMMENT.search, near.within + near.above)), None)
    return found[found.lastindex or 0] if found else None


def written_paths(read: Read, variant: Variant, project: Project) -> tuple[str, ...] | Unknown:
    places = [read.place, *map(Location.of, variant.callers)]
    named = next(filter(None, (named_data(place, project) for place in places)), None)
    return (named,) if named else variant.paths


def dataset_of(read: Read, variant: Variant, project: Project) -> DataSet:
    """Raises Skip."""
    name = _format(variant)
    paths = written_paths(read, variant, project)
    pattern = path_pattern(paths)
    whole = filled(pattern, project.config.path_map) if pattern else None
    paths = (pattern.starred,) if pattern and whole else paths
    options = {
        key: option.value
        for key, option in variant.options.items()
        if not _FOR_HADOOP.match(key)
        or (project.config.on_cluster and isinstance(option.value, str))
    }
    modules = program.modules_of(read, variant, project)
    whole_job = program.whole_job(read, variant, project)
    settings = spark_settings(read, modules, project, whole_job)
    if "timezone" in options or not options.keys() & {"modifiedafter", "modifiedbefore"}:
        # The zone changes no type, and moves a timestamp alike with and without a schema.
        settings.possible.pop(TIME_ZONE, None)
        settings.unknown.pop(TIME_ZONE, None)
    _refuse_unknowns(read, variant, paths, options, settings.unknown, project)
    assert not isinstance(paths, Unknown)
    if not variant.has_schema:
        _refuse_hidden_input(whole_job)
        refuse_own_output(paths, whole_job, project)
        if paths is variant.paths:
            refuse_moved_start(paths, whole_job, project)
            refuse_linked_script(paths, read.place.module, project)
    home = _home(read, variant)

    def located(path: str, already_mapped: str | None = None) -> str:
        config = replace(project.config, path_map={}) if already_mapped else project.config
        try:
            return locate(already_mapped or path, project.bases(home), config)
        except Skip as skip:
            raise _out_of_reach(skip, path, read, variant, project) from None

    texts = {
        k: unescape(located(str(v))) if k in _PATH_OPTIONS else str(v) for k, v in options.items()
    }
    possible = ((key, value) for key, values in settings.possible.items() for value in values)
    homes = [read.place.module, *(site.statement.module for site in variant.callers)]
    dataset = DataSet(
        name,
        (located(paths[0], whole.path),) if whole else tuple(map(located, paths)),
        tuple(sorted(texts.items())),
        tuple(sorted(settings.sure.items())),
        tuple(sorted(possible)),
        *job_version([module.path for module in homes], project),
        conf_sources=tuple(settings.sources.items()),
    )
    if whole:
        dataset = replace(dataset, is_feed=whole.is_feed, own_stars=whole.own_stars)
    return with_types(dataset, paths, project.config)


def _refuse_hidden_input(job: list[Module]) -> None:
    if setter := next((each for each in job if each.holds(_HIDES_INPUT)), None):
        reason = f"{setter.path.name} changes which lines or files Spark sees"
        raise Skip(SkipKind.OTHER_SPARK, reason, "Use `sparklint record`")


def _home(read: Read, variant: Variant) -> Module:
    return variant.callers[-1].statement.module if variant.callers else read.place.module


def _out_of_reach(skip: Skip, path: str, read: Read, variant: Variant, project: Project) -> Skip:
    home = _home(read, variant).path
    hinted = for_job(skip, read.place.module.path, home)
    if mapped(path, project.config.path_map) == path:
        hinted.path = unmapped(path, variant.format_name or "", home, project)
    if hinted.path and (remedy := map_remedy(hinted.path)):
        cluster = ", or use a cluster with --remote" if skip.kind is SkipKind.UNREACHABLE else ""
        hinted.remedy = remedy + cluster
    hinted.remedy = or_record(hinted.remedy, not variant.has_schema)
    return hinted


def _format(variant: Variant) -> str:
    if isinstance(variant.format, Unknown):
        raise not_known(
            SkipKind.UNKNOWN_OPTION, "the format", variant.format, "Name it in the code"
        )
    name = variant.format_name or ""
    if name in _BY_HAND:
        raise Skip(SkipKind.BY_HAND, *_BY_HAND[name])
    # The XML package from before Spark 4 infers by other rules than the built-in source.
    if name not in FORMATS or variant.format.lower() == "com.databricks.spark.xml":
        reason = f"the source `{variant.format}` is not part of Spark"
        raise Skip(SkipKind.BY_HAND, reason, _BY_HAND["excel"][1])
    if variant.is_stream and not variant.has_schema:
        raise Skip(SkipKind.BY_HAND, "a stream's data is not there yet", _BY_HAND["cloudfiles"][1])
    return name


def _refuse_unknowns(
    read: Read,
    variant: Variant,
    paths: tuple[str, ...] | Unknown,
    options: dict[str, str | Unknown],
    settings: dict[str, Unknown],
    project: Project,
) -> None:
    found: list[tuple[SkipKind, str, Unknown, str]] = []
    if isinstance(paths, Unknown):
        found.append((SkipKind.UNKNOWN_PATH, "the path", paths, _path_remedy(read, paths)))
    if not variant.is_sure_reader:
        why = Unknown("the reader is made where sparklint cannot see it")
        found.append(
            (SkipKind.UNKNOWN_OPTION, "the set of options", why, "Start the read from `spark.read`")
        )
    elif variant.other_options:
        remedy = "Spell the options out in the code"
        found.append((SkipKind.UNKNOWN_OPTION, "the set of options", variant.other_options, remedy))
    for what, values, remedy in (
        ("option", options, "Give it a constant value in the code"),
        ("Spark setting", settings, "Set it in the config's spark-conf table"),
    ):
        unknown = ((key, value) for key, value in values.items() if isinstance(value, Unknown))
        found += [(SkipKind.UNKNOWN_OPTION, f"the {what} `{k}`", v, remedy) for k, v in unknown]
    if not found:
        return
    # Ask for every input at once, unless something else would block the read anyway.
    kind, what, value, remedy = next((each for each in found if not each[2].inputs), found[0])
    inputs = tuple(each for _, _, other, _ in found for each in other.inputs)
    remedy = or_record(remedy, not variant.has_schema)
    skip = not_known(kind, what, Unknown(value.reason, value.inputs and inputs), remedy)
    hinted = for_job(skip, read.place.module.path, _home(read, variant).path)
    hinted.needs_only_a_map = len(found) == 1
    _offer_map(hinted, paths, read, variant, project)
    raise hinted


def _offer_map(
    skip: Unblockable,
    paths: tuple[str, ...] | Unknown,
    read: Read,
    variant: Variant,
    project: Project,
) -> None:
    """A star may cover the holes that choose the environment, but none that picks the data."""
    pattern = path_pattern(paths)
    if pattern and pattern.is_one_dataset:
        home = _home(read, variant).path
        skip.path = unmapped(pattern, variant.format_name or "", home, project)
    if skip.path and skip.needs_only_a_map and (best_fit(skip.path) or not skip.inputs):
        remedy = map_remedy(skip.path)
        skip.remedy = or_record(remedy, not variant.has_schema) if remedy else skip.remedy


def _path_remedy(read: Read, paths: Unknown) -> str:
    """A `data=` comment would give all that the read serves the schema of one data set."""
    pattern = path_pattern(paths)
    statement = read.site.statement if read.site else None
    is_repeated = statement is None or (
        any(each.keyword in ("for", "while") for each in statement.blocks())
        or re.search(r"\b(?:for|lambda)\b", statement.masked)
    )
    is_alone = len(read.variants) == 1 and not read.variants[0].via and not is_repeated
    if is_alone and (not pattern or (pattern.is_one_dataset and not pattern.deliveries)):
        return "Name the data in a comment on or above the read (# sparklint: data=PATH)"
    return "List the values of its unknown parts in the config's per-file-define table"
