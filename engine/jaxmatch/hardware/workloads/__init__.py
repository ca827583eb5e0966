"""The workloads: seeded inputs, the call to time, a plain reference, and the counts of work."""

from jaxmatch.runtime.lazy import exports

WORKLOADS = {
    "complex_scoring": ("triples", "ComplexScoring"),
    "pooling": ("triples", "Pooling"),
    "alternating": ("alternating", "Alternating"),
    "top_k_40": ("search", "NarrowSearch"),
    "top_k_384": ("search", "WideSearch"),
    "ant_colony": ("ant_colony", "AntColony"),
    "forest": ("forest", "ForestInference"),
    "viterbi": ("viterbi", "Viterbi"),
    "bilstm": ("bilstm", "BiLstm"),
    "encoder": ("encoder", "Encoding"),
}
"""Each name's module and class. A process imports only the one that it runs."""

__getattr__ = exports(__name__, {kind: module for module, kind in WORKLOADS.values()})
