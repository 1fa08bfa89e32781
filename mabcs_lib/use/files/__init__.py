"""Instances from files: the bundled tables, your own, and MovieLens releases."""
