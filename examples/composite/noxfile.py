"""A nox session to copy into a server's own project. Set BLENDCHECK to where you install blendcheck from."""

import os

import nox


@nox.session(python="3.13")  # bpy wheels exist for 3.11 (Blender 4.5, 5.0) and 3.13 (5.1 and later)
def conformance(session):
    session.install(os.environ["BLENDCHECK"], "bpy==5.2.*")
    reports = ["--junit=reports/check.xml", "--markdown=reports/check.md", "--html=reports/check.html"]
    session.run("blendcheck", "check", "-n2", *reports, *session.posargs)
    session.run("pytest")
