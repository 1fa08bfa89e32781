"""A reader's table, log or sheet, as the arguments of an instance. data/README.md has the formats.

A file goes through `formats` (to cells), `headers` (which column is which), `summary_rows`, `cells` (to numbers), and
`tables` or `logs` (to those arguments). `task_ids` finds a log's tasks, and `origins` records how its rewards came
about. `names` matches arms' names, and `lookalikes` has the columns that a message may offer.
"""
