"""From candidate pairs to a result: selection, decisions, file formats and scoring."""
