"""A guard is listed only where Spark acts on it."""

import pytest

from sparklint.record.recorder import Parsing, RowsDiffer, find_guards, possible_guards
from sparklint.schema.types import struct

DAYS = struct([("day", "date")])
ALL = {"enforceSchema": "false", "mode": "FAILFAST", "dateFormat": "yyyy-MM-dd"}
FALLBACK = "spark.sql.legacy.csv.enableDateTimeParsingFallback"
IGNORE = "spark.sql.files.ignoreCorruptFiles"

OPEN_SOURCE = [
    ({}, {}, []),
    ({"enabledatetimeparsingfallback": "TRUE"}, {}, ["dateFormat"]),
    ({}, {FALLBACK: "true"}, ["dateFormat"]),
    ({"enabledatetimeparsingfallback": "false"}, {FALLBACK: "true"}, []),
    ({"enabledatetimeparsingfallback": "false"}, {"spark.sql.legacy.timeParserPolicy": "legacy"}, ["dateFormat"]),
    ({"ignorecorruptfiles": "true"}, {}, ["enforceSchema"]),
    ({}, {IGNORE: "true"}, ["enforceSchema"]),
    ({"ignorecorruptfiles": "false"}, {IGNORE: "true"}, []),
    ({"mode": "DROPMALFORMED"}, {}, ["mode", "dateFormat"]),
]  # fmt: skip
DATABRICKS = [
    ({"badrecordspath": "rejects"}, {}, ["mode", "dateFormat"]),
    ({"rescueddatacolumn": "_rescued", "mode": "FAILFAST"}, {}, ["mode", "dateFormat"]),
    ({"mergeschema": "true"}, {}, ["enforceSchema"]),
]


def csv(options=(), settings=(), version="4.0.0"):
    return Parsing("csv", {"header": "true", **dict(options)}, dict(settings), version)


@pytest.mark.parametrize(("options", "settings", "lost"), OPEN_SOURCE + DATABRICKS)
def test_a_defeated_guard_is_lost_and_never_tried(options, settings, lost):
    tried = []
    guards = find_guards(csv(options, settings), DAYS, tried.append, None)
    assert list(guards.lost) == lost
    assert [guards.kept] == tried == [{k: v for k, v in ALL.items() if k not in lost}]


@pytest.mark.parametrize(("options", "settings", "lost"), OPEN_SOURCE)
def test_spark_acts_on_exactly_the_kept_guards(spark, tmp_path, options, settings, lost):
    drifts = {"enforceSchema": "d\n2020-01-01", "mode": "day\nx", "dateFormat": "day\n2020-01-01 10:30:00"}  # fmt: skip
    passed = []
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        for name, text in drifts.items():
            (tmp_path / name).write_text(text)
            reader = spark.read.options(**ALL).options(header=True, **options)
            try:
                reader.csv(str(tmp_path / name), "day date").collect()
            except Exception:
                continue
            passed.append(name)
    finally:
        for key in settings:
            spark.conf.unset(key)
    assert passed == lost


@pytest.mark.parametrize(
    ("version", "holds"), [("3.1.1-amzn-0", False), ("3.3", False), ("3.4.0", True), ("3.10", True)]
)
def test_the_date_guard_needs_spark_3_4(version, holds):
    assert ("dateFormat" in possible_guards(csv(version=version), DAYS).kept) == holds


def test_a_column_with_the_reserved_name_is_named_as_the_cause():
    lost = possible_guards(csv(), struct([("_corrupt_record", "string")])).lost
    assert "columnNameOfCorruptRecord" in lost["mode"] and "enforceSchema" in lost


def test_a_guard_that_the_data_fails_is_lost_with_the_cause():
    guards = find_guards(csv(), DAYS, lambda added: "row 7" if "mode" in added else None, list)
    assert list(guards.kept) == ["enforceSchema", "dateFormat"]
    assert "a malformed row (row 7)" in guards.lost["mode"]


def test_rows_that_differ_without_any_guard_are_no_lost_guard():
    with pytest.raises(RowsDiffer):
        find_guards(csv(), DAYS, lambda _: "", list)


def test_a_date_with_the_fallback_on_is_unsafe(box, spark):
    read = 'spark.read.option("enableDateTimeParsingFallback", True).csv("d.csv", header=True, inferSchema=True)'
    box.write({"job.py": f"d = {read}\n", "d.csv": "day\n2024-01-05\n"})
    assert box.fix().column("status") == ["unsafe"]
