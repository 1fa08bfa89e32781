"""Verdicts. `decide` is the way in.

`by_task` and `by_intervals` prove, `chances` guesses, and `caveats` doubts. `next_run` sizes the next step.
`verdict` puts their figures together, and `sentences` puts those into words.
"""
