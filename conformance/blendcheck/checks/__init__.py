"""The checks, a file for each. `registry` lists them, and `rules/` holds what several share."""
