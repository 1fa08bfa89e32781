"""Verdicts. `verdict` has `decide`, the way in.

`proofs` proves, `one_look` bounds a loss for a single look, `chances` guesses, and `caveats` doubts. `sentences` puts
their figures into words.
"""
