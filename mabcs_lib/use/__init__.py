"""Use: your own files, evidence and verdicts, live traffic, and saving."""
