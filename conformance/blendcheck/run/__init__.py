"""Plans the jobs of a run, runs them as pytest items, and adds their results up to a report."""
