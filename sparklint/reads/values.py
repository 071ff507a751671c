"""The evaluator's values that a `Read` can hold. Other parts take them from here."""

from sparklint.evaluate.holes import (
    DATE,
    YEAR,
    Hole,
    Pattern,
    is_environment_name,
    names_data,
    picks_data,
)
from sparklint.evaluate.values import (
    HOLE,
    NO_GUESS,
    Input,
    SparkType,
    Unknown,
    WrittenText,
    best_guess,
)

__all__ = [
    "DATE",
    "HOLE",
    "NO_GUESS",
    "YEAR",
    "Hole",
    "Input",
    "Pattern",
    "SparkType",
    "Unknown",
    "WrittenText",
    "best_guess",
    "is_environment_name",
    "names_data",
    "picks_data",
]
