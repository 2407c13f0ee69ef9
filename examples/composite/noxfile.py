"""A nox session to copy into a server's own project. Set BLENDCHECK to where you install blendcheck from."""

import os

import nox

BLENDER = os.environ.get("BLENDER", "5.2")


@nox.session(python="3.11" if BLENDER in ("4.5", "5.0") else "3.13")  # Each bpy wheel is built for one Python.
def conformance(session):
    session.install(os.environ["BLENDCHECK"], f"bpy=={BLENDER}.*")
    reports = ["--junit=reports/check.xml", "--markdown=reports/check.md", "--html=reports/check.html"]
    session.run("blendcheck", "check", "-n2", *reports, *session.posargs)
    session.run("pytest")
