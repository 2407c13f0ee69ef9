"""A nox session to copy into a server's own project. Set BLENDCHECK to where you install blendcheck from."""

import os

import nox

BLENDER = os.environ.get("BLENDER", "5.2")


@nox.session
def conformance(session):
    session.install(os.environ["BLENDCHECK"])
    reports = ["--junit=reports/check.xml", "--markdown=reports/check.md", "--html=reports/check.html"]
    session.run("blendcheck", "check", f"--blender-version={BLENDER}", *reports, *session.posargs)
    session.run("pytest", f"--blendcheck-blender-version={BLENDER}")
