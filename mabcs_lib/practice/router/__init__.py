"""Live traffic. `router` has `make_policy`, the way in.

`server` chooses each request's arm, `traffic` knows what each arm owes, and `saving` is the JSON.
"""
