"""Upper and lower bounds on regret.

- `upper.py`: the paper's upper bounds for PE and PE-CS, as we reconstructed them.
- `lower.py`: the paper's lower bounds, and our tight one.
- `guarantee.py`: our theorems for CS-IMED and CS-LUCB.
"""
