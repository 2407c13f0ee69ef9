"""The half of the reference server that runs inside Blender. Enabling the add-on opens the bridge."""

import secrets

from . import wire
from .blender import bpy
from .bridge import Bridge
from .dispatch import answer
from .document import DOCUMENT

_bridge: Bridge | None = None


def register() -> None:
    global _bridge
    port, secret = wire.configured_port(), secrets.token_urlsafe()
    try:
        _bridge = Bridge(port, secret, answer)
    except OSError as error:
        raise RuntimeError(f"Cannot listen on port {port} ({error}). Set {wire.PORT_VARIABLE} to a free one.") from None
    wire.store_secret(port, secret)
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_forget_last_save))
    for handlers in (bpy.app.handlers.load_post, bpy.app.handlers.save_post):
        handlers.append(bpy.app.handlers.persistent(_witness))
    if not DOCUMENT.stamps:
        bpy.app.timers.register(_witness)  # An add-on cannot see the open file while it registers.
    bpy.app.timers.register(_tick, persistent=True)


def unregister() -> None:
    global _bridge
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    if _bridge:
        bpy.app.handlers.load_post.remove(_forget_last_save)
        for handlers in (bpy.app.handlers.load_post, bpy.app.handlers.save_post):
            handlers.remove(_witness)
        wire.secret_path(_bridge.port).unlink(missing_ok=True)
        _bridge.close()
        _bridge = None


def _forget_last_save(*_: object) -> None:
    DOCUMENT.saved = ""


def _witness(file: str = "", *_: object) -> None:
    DOCUMENT.witness(file or bpy.data.filepath)


def _tick() -> float | None:
    """Serve what has arrived, on the main thread, and say how soon to look again."""
    if _bridge is None:
        return None
    if not _artist_is_busy():
        _bridge.poll(timeout=0)
    return 0.002 if _bridge.has_clients else 0.05


def _artist_is_busy() -> bool:
    """A grab, a brush stroke or a job that locks the interface holds pointers into the scene, so calls wait for it."""
    manager = bpy.context.window_manager
    return manager.is_interface_locked or any(
        "BLOCKING" in operator.bl_options for window in manager.windows for operator in window.modal_operators
    )
