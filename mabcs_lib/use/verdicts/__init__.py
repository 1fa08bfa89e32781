"""Verdicts. `decide` is the way in.

`paired_test` and `interval_test` prove, `chances` guesses, and `caveats` doubts. `verdict` puts their figures together,
and `sentences` puts those into words. `tasks` holds each arm's rewards by task.
"""
