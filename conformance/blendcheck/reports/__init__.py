"""Views of the JSON reports of `check` and `score`."""
