"""A Blender of the server's own, without a window, which is restarted with its work intact if it dies."""
