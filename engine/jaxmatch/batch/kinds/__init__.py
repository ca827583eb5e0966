"""A module for each kind of job, whose `prepare(chunk, shelf)` reads and gives the work left."""
