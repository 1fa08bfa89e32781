"""The policies: the paper's, the baselines and CS-IMED."""
