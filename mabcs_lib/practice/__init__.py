"""What an engineer needs beyond the paper. All of it is ours.

- `verdicts/` says which arm to use, and how sure that is.
- `router/` serves a policy on live traffic, and saves it.
- `report/` is the page of notebook 16, and `own_file` is what that is made from.
"""
