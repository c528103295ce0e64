"""The reference program of each family. `bundling.py` makes a script of one, which stands alone."""
