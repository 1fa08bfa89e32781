"""Upper and lower bounds on regret."""
