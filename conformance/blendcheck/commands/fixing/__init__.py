"""What `blendcheck fix` needs, and the file that it adds to an add-on."""
