"""The rules of the policies. Start with `rule.py`, which has what they all share.

- The paper's: `pairwise` has PE, PE-CS and their asymmetric forms.
- Its baselines: `baselines` has CS-UCB, CS-TS and CS-ETC of Sinha et al. (2021), and FT-UCB.
- Ours: `imed` and `lucb`. `custom` makes a policy of a reader's function, which `freezing` copies.
- `index` is the shape of all but PE and PE-CS, `registry` knows their names, and `base` lets a rule serve live traffic.
"""
