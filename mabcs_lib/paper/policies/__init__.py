"""The rules of the policies: the paper's, the baselines and ours."""
