"""Word similarity from the HowNet lexicon."""
