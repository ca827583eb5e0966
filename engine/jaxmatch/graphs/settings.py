"""The settings of the deep forest and of the graph job. Each default is stated here, once."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from jaxmatch.runtime.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """What a method switches on."""

    compound: bool
    """Each window is joined by as many features drawn at random."""
    weighted: bool
    """A tree counts by its merit on the rows that it did not see."""
    stacked: bool = False
    """Kernel machines join the first level, members get fitted shares, and scanning is optional."""
    forests: tuple[str, ...] = ("random", "completely random")


METHODS = {
    "auto": Recipe(compound=False, weighted=True, stacked=True, forests=("random", "extra")),
    "df": Recipe(compound=False, weighted=False),
    "cmdf": Recipe(compound=True, weighted=False),
    "wcdf": Recipe(compound=False, weighted=True),
    "idf": Recipe(compound=True, weighted=True),
}


@dataclass(frozen=True)
class ForestSettings:
    method: str = "auto"
    n_trees: int = 128
    max_levels: int = 8
    min_samples_split: int = 2
    target_accuracy: float = 1.0
    windows: Any = None
    image_shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.method not in list(METHODS):
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        for name, least in (("n_trees", 1), ("max_levels", 1), ("min_samples_split", 2)):
            check_count(name, getattr(self, name), least)
        if not 0 < self.target_accuracy <= 1:
            raise InputError(f"target_accuracy must lie in (0, 1], not {self.target_accuracy!r}")

    @classmethod
    def of(cls, estimator: Any) -> "ForestSettings":
        return cls(**{field.name: getattr(estimator, field.name) for field in fields(cls)})

    @property
    def recipe(self) -> Recipe:
        return METHODS[self.method]


@dataclass(frozen=True)
class GraphSettings:
    rounds: int = 4
    n_patterns: int = 512
    n_trees: int = 256
    folds: int = 10
    top_k: int = 5


def check_count(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
