"""Presentation: plots, summaries, the runner and the book."""
