"""The defaults of library search, shared by Python and the command line."""

BEST_MODELS = 10
SPARE_MODELS = 30
"""So many models beyond twice those asked for are aligned, to correct the order of the sketches."""
