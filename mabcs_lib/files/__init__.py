"""A reader's table, log or sheet, as the arguments of an instance. data/README.md has the formats.

A file goes through `formats` (to cells), `headers` (which column is which), `cells` (to numbers), and `tables` or
`logs` (to those arguments). `names` matches arms' names, and `origins` records how the rewards came about.
"""
