"""The benchmark: suites of seeded insertions on the twin, scored against the ground truth."""
