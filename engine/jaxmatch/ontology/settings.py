"""The defaults of ontology matching and clustering."""

from dataclasses import dataclass

from jaxmatch.runtime.errors import InputError, StrPath

METHODS = ("auto", "pca", "pca-labels")
PCA_WEIGHTS = ("variance", "loadings")
SKOS_SUFFIXES = (".ttl", ".nt", ".rdf")
MAX_ONTOLOGIES = 1000


@dataclass(frozen=True)
class Scoring:
    """How pairs of concepts are scored."""

    method: str = "auto"
    encoder: StrPath | None = "auto"
    pca_weights: str | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if self.pca_weights and (self.pca_weights not in PCA_WEIGHTS or self.method == "auto"):
            raise InputError(f"PCA weights are {' or '.join(PCA_WEIGHTS)}, and need a PCA method")

    @property
    def threshold(self) -> float:
        return 0.5 if self.method == "auto" else 0.8

    @property
    def usual_weights(self) -> str:
        return "variance" if self.method == "pca" else "loadings"


@dataclass(frozen=True)
class Weights:
    """How the default method counts its evidence, on a scale where equal names give 1."""

    # Trust in a name, by its rank, and the share left to a name that we derived from it.
    label: float = 1.0
    synonym: float = 0.96
    related: float = 0.94
    loose: float = 0.85
    derived: float = 0.95
    bare_head: float = 0.75

    # How a word counts, and what is forgiven when the other name lacks it.
    rarity: float = 0.25
    implied: float = 0.7
    topical: float = 0.5
    forgiven: float = 0.85
    replaced: float = 0.2
    contrast: float = 0.4

    # The encoder's share beside the words; across languages, a line through its cosine.
    encoder: float = 0.25
    paraphrase: float = 0.95
    foreign_slope: float = 1.2
    foreign_offset: float = -0.13

    parents: float = 0.24
    tops: float = 0.13
    children: float = 0.36
    other_children: float = 0.03
    size: float = 0.14
    peers: float = 0.15
    other_peers: float = 0.15
    domain: float = 0.4
    other_domain: float = 0.26
    range: float = 0.35
    other_range: float = 0.22
    property: float = 0.06
    other_kind: float = 0.3
    background: float = 0.3

    # A pair loses `rivalry` times what it lacks of a `lead` over its best rival.
    rivalry: float = 1.1
    lead: float = 0.15

    # The sum that scores 0.5, and the step that multiplies the odds by e.
    even: float = 0.755
    scale: float = 0.1
