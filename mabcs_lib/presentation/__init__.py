"""Presentation, all of it ours.

- For notebooks: `plots/` draws, `summaries` makes small tables, and `helpers` has parameters and sentences.
  `own_file` reads a reader's file from a notebook's parameters, and `report/` is the page of notebook 16.
- `runner` reruns the notebooks, `page` writes one as a page with no code, and `book` refreshes and publishes them.
"""
