"""The rules that several checks share."""
