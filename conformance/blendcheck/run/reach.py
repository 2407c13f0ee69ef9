"""Proves that a session's server talks to the harness's own Blender."""

from blendcheck.session.files import Files
from blendcheck.session.reach import proven
from blendcheck.session.session import Session


def prove(session: Session) -> None:
    host = proven(session.host, session.tools.values())
    if host is not session.host:
        session.host, session.files = host, Files(host.sandbox)
