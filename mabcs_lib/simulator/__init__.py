"""One run, many runs and their results. The code is ours, and every shortcut is exact.

- `simulation` has `simulate` and `sweep`, `runs` makes their runs, `workers` spreads those, and `engine` plays one.
- `guards` and `parcel` see that a reader's own policy runs the same in every process.
- `loops` and `thompson` are compiled loops for the policies that decide at every pull.
- `results` turns runs into tables, `summaries` compares policies, and `storage` saves.
"""
