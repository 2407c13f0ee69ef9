"""Remembers each job's results with what they depended on, for `--changed` and `--last-failed`."""
