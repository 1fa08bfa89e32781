"""Use: your own files, verdicts, live traffic, and saved results. All of it is ours, and none of it the paper's.

- `files/` turns a table or a log into an instance.
- `verdicts/` says which arm to use, and how sure that is.
- `router/` serves a policy on live traffic, and saves it.
- `saved_results` writes and reads what a simulation returned.
"""
