"""Reads texts, images, previews and brushes, and where data came from."""

from pathlib import PureWindowsPath
from typing import Any

from blendcheck.probe.snapshots import bulk, refs
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.values import Bulk, Paths


@special("Text.lines")
def _lines(text: Any) -> list[str]:
    try:
        body = text.as_string()
    except UnicodeDecodeError as error:
        body = error.object.decode(errors="surrogateescape")
    return list(body.split("\n"))


@special("Image.pixels")
def _pixels(image: Any) -> Bulk | None:
    """Pixels that nobody has edited are those of the file or the generator, and reading them would load them."""
    return bulk.floats(image.pixels, image.channels) if image.is_dirty else None


@special("ID.is_runtime_data")
def _is_runtime(block: Any) -> bool:
    """It is arbitrary in the parts of a datablock that Blender adds while upgrading an old file."""
    return bool(block.is_runtime_data and not block.is_embedded_data)


@special("ID.preview")
def _preview(block: Any) -> Any:
    """Blender renders the other previews by itself."""
    preview = block.preview
    if preview is None:
        return None
    sizes = [size for size in ("image", "icon") if getattr(preview, f"is_{size}_custom")]
    return (
        Paths({f".{size}_pixels": bulk.floats(getattr(preview, f"{size}_pixels_float"), 4) for size in sizes}) or None
    )


@special("ImageFormatSettings.linear_colorspace_settings")
def _output_colorspace(settings: Any) -> Any:
    """Blender leaves it unset until it first writes an image."""
    space = settings.linear_colorspace_settings
    unset = "Linear Rec.709" if settings.has_linear_colorspace else "sRGB"
    return Paths({".name": space.name or unset, ".is_data": space.is_data})


def _own_brush(name: str) -> None:
    @special(f"Paint.{name}")
    def read(paint: Any) -> Any:
        """Blender fills in its bundled brush whenever it happens to be loaded."""
        brush = getattr(paint, name)
        is_bundled = brush and brush.library and refs.holds_bundled_brushes(brush.library.filepath)
        return None if is_bundled else refs.datablock(brush)


_own_brush("brush")
_own_brush("eraser_brush")


@special("LibraryWeakReference.filepath")
def _appended_from(reference: Any) -> str:
    """Without the folder, which for Blender's own assets is wherever it is installed."""
    return PureWindowsPath(reference.filepath).name
