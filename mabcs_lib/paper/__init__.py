"""The paper: the problem, the policies, the simulator and the bounds.

To see how PE decides, read `policies/pairwise.py`. It takes its counts and means from `policies/rule.py`, and g from
`constraints.py`.

- The paper's: `constraints` (the three variants), `instance` (arms and rewards), and the small families in `synthetic`.
- Ours: `intervals`, which hold at all times, the constants in `tuning`, and the random instances in `synthetic`.
- `policies/`, `simulator/` and `bounds/` each say whose their parts are.
- Support: `checks` for arguments, `compiler` for Numba, `progress` and `versions`.

Only `instance.py` and `policies/base.py` import from `use/`, for files and for live traffic. Neither is needed
to follow a rule.
"""
