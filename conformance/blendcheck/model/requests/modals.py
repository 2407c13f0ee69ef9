"""Requests about the add-on's modal operators."""

from dataclasses import dataclass

from blendcheck.model.requests import Request


@dataclass
class AreRunning(Request[bool]):
    """False once a tool has ended one that the add-on keeps running, as a file load does."""
