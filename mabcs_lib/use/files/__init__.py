"""Instances from files. data/README.md has the formats. The code is ours; the MovieLens instance is the paper's.

`bundled` has `load_instance`. A file goes through `formats` or `text` (to cells), `headers` (which column is which),
`cells` (to numbers), and `tables` or `logs` (to an instance). `movielens` reads a raw release.
`origin` records how a log's rewards came about, `names` matches arms' names, `advice` says which columns to name, and
`paths` finds the bundled data.
"""
