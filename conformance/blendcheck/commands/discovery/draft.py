"""A config in the making, as the tables that its file would hold."""

from typing import Any

Draft = dict[str, Any]


def merged(*drafts: Draft) -> Draft:
    """Later values win, and tables are joined. An empty `env` is left out."""
    whole: Draft = {}
    for key, value in (item for draft in drafts for item in draft.items()):
        if isinstance(value, dict):
            value = merged(whole.get(key, {}), value)
        if value or key not in ("env", "requirements"):
            whole[key] = value
    return whole


def as_toml(draft: Draft) -> str:
    import tomli_w

    order = ("folder", "server", "blender", "sandbox", "dialect")
    return tomli_w.dumps({key: draft[key] for key in order if key in draft}, multiline_strings=True)
