"""The defaults of process matching, shared by Python and the command line."""

from dataclasses import dataclass, field

from jaxmatch.runtime.errors import InputError

PAPER_METHODS = ("direct", "translation", "linear")
METHODS = ("auto", "labels", *PAPER_METHODS)
THRESHOLDS = {"auto": 0.5, "labels": 0.7}
BEST_MODELS = 10
SPARE_MODELS = 30
"""A search aligns so many models beyond twice those asked for, to correct the sketches' order."""


@dataclass(frozen=True)
class Weights:
    """What each kind of evidence adds to label similarity in `auto`. Zero takes one out."""

    position: float = 0.24
    lane: float = 1.05
    neighbours: float = 0.75
    agreement: float = 0.46
    through_others: float = 0.49
    group: float = 0.72
    vectors: float = 0.0
    """The paper's learned vectors. They did not raise F1, so they are not trained by default."""
    one_rival: float = 0.54
    """The cost of trailing a better partner of either activity."""
    two_rivals: float = 0.79
    """The further cost where both have a better partner."""
    first_bar: float = 0.24
    bar: float = 1.28
    lone_bar: float = 1.05
    """The total that a match needs: in the first guess, in a collection, and between two models."""


@dataclass(frozen=True)
class ChainWeights:
    """How known pairs elsewhere in a collection count; see `chaining`."""

    prior: float = 0.75
    profile: float = 0.6
    connected: float = 0.7
    paths: float = 3.5
    seen: float = 7.2
    expected: float = 0.45
    label: float = 0.5
    taken: float = 0.75
    beside_known: float = 2.45
    neighbours: float = 3.55
    one_rival: float = 0.2
    two_rivals: float = 3.4
    bar: float = 3.1
    coarse_bar: float = 0.3
    known_bar: float = 6.2
    trust: float = 1.0


@dataclass(frozen=True)
class Training:
    """The paper's representation learning."""

    dimension: int = 10
    epochs: int = 100
    negatives: int = 1
    learning_rate: float = 0.01
    alpha: float = 1.5
    decay: float = 0.01

    def __post_init__(self) -> None:
        if min(self.dimension, self.epochs, self.negatives) < 1:
            raise InputError("dimension, epochs and negatives must be at least 1")
        if not all(0 <= each < 1e3 for each in (self.learning_rate, self.alpha, self.decay)):
            raise InputError("learning_rate, alpha and decay must be from 0 to 1,000")


@dataclass(frozen=True)
class Settings:
    weights: Weights = field(default_factory=Weights)
    chain: ChainWeights = field(default_factory=ChainWeights)
    training: Training = field(default_factory=Training)
