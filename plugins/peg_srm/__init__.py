"""Spectrum Random Masking, an augmentation that erases a ring of spatial frequencies."""
