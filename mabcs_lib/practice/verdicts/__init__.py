"""Verdicts. `verdict` has `decide`, the way in, and `Verdict`, which fronts the three parts below.

- `findings` is the record of what some rewards show. For it, `proofs` proves, `chances` guesses and `caveats` doubts,
  by the tests of `differences`.
- `plan` says what to run next, and `table` has the numbers for each arm, with the bound of `one_look`.
- `sentences` puts the findings and the plan into words.
"""
