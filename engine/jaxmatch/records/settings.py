"""The defaults of the tagger and the matcher, shared by Python and the command line."""

from dataclasses import dataclass

from jaxmatch.runtime.errors import InputError

THRESHOLDS = {"auto": 0.5, "hownet": 0.8}
"""The methods, each with the score from which a pair is a match."""
MAX_LINE = 1_000_000
SUMMARY_SUFFIXES = (".xlsx", ".csv", ".tsv")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class TaggerSettings:
    """The size of the network, and how it is trained."""

    width: int = 64
    """Width of a character's vector. Pretrained vectors bring their own."""
    hidden: int = 64
    """LSTM units in each direction."""
    epochs: int = 40
    """The most passes over the training text."""
    patience: int = 10
    """Training stops after this many passes without a better development F1."""
    rate: float = 0.008
    dropout: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("width", "hidden", "epochs", "patience", "rate"):
            if not 0 < getattr(self, name) <= 100_000:
                raise InputError(f"{name} must be above 0 and at most 100,000")
        if not 0 <= self.dropout < 1:
            raise InputError("dropout must be at least 0 and below 1")


@dataclass(frozen=True)
class RecordSettings:
    """How pairs are scored and kept."""

    method: str = "auto"
    threshold: float | None = None
    """Lowest score kept. None is the method's own, or 0 with `top_k`."""
    top_k: int | None = None
    """List each plan's best records, in place of each record's best plans."""

    def __post_init__(self) -> None:
        if self.method not in THRESHOLDS:
            raise InputError(f"method must be one of {', '.join(THRESHOLDS)}, not {self.method!r}")

    @property
    def deciding(self) -> float:
        """The score from which a record fulfils a plan."""
        return THRESHOLDS[self.method] if self.threshold is None else self.threshold

    @property
    def lowest(self) -> float:
        """The score from which a pair is listed."""
        return (self.threshold or 0.0) if self.top_k else self.deciding
