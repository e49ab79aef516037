"""Measures the whole programs of bench/programs/."""
