"""Text to vectors: normalising, n-grams, and the sentence encoder with its cache."""
