"""One server and its Blender: reset, call, undo. Each call becomes an observation."""
