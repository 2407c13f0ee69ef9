"""Starts, isolates and ends processes, and owns the scratch folder."""
