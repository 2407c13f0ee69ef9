"""Where calls come from when the config gives none: generated good ones, and derived bad ones."""
