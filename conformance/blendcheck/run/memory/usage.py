"""What a job's results depend on, as its worker saw it."""

from typing import TypedDict

from blendcheck.checks.rules import goldens
from blendcheck.model.options import Options
from blendcheck.run.jobs import Job
from blendcheck.run.memory.outline import digest
from blendcheck.session.session import Session


class Usage(TypedDict):
    job: str
    tools: dict[str, str]  # its own tool and the others that it drew on, each with `tool_digest`
    server: str  # `server_digest`
    code: dict[str, list[str]]  # for each tool, the functions newly seen to run for it, as `path:line`
    shared: list[str]  # the functions on which any tool may depend


def key_of(job: Job) -> str:
    return f"{job.tool} {job.check} {job.label}"


def tool_digest(session: Session, name: str) -> str:
    """Of a tool's definition, its table in the config, and its golden."""
    config, tool = session.config, session.tools.get(name)
    if not tool:
        return ""
    names = [name, *([tool.whole.name] if tool.whole else [])]
    paths = [goldens.path_of(config.resolve(config.snapshots), name) for name in names]
    return digest([tool.definition, config.settings(name), [path.read_bytes() for path in paths if path.is_file()]])


def server_digest(session: Session, options: Options) -> str:
    """Of what every job depends on, other than files. The checks on refs read every tool's input keys."""
    keys = {name: list(tool.definition["inputSchema"].get("properties") or ()) for name, tool in session.tools.items()}
    settings = options.seed, options.exhaustive, options.chain_steps
    return digest([session.config.model_dump(exclude={"tools"}), session.host.blender_version, keys, settings])
