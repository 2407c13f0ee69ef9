"""One module per check, named after its id. Each has `check(study, tool, case) -> Verdict`."""
