"""The page of notebook 16, for a reader who knows no statistics.

`switch` sees a verdict from the model in use, and `categories` breaks its loss down.
`wording` has the page's sentences, and `exhibits` its headline, figure and tables.
"""
