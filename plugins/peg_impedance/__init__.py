"""Adaptive impedance control (Jung, Hsia and Bonitz, 2004, as Ren et al., 2026 use it)."""
