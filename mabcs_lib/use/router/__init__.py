"""Live traffic. `make_policy` is the way in.

`server` stands between a rule and its callers. `pulls_in_flight` knows what each arm owes, and `late_rewards` what wait
is normal. `evidence` goes into a rule and comes out of it, `arm_table` shows its arms, and
`saved_policies` is its JSON.
"""
