"""Figures. `mabcs_lib.plots` lists them."""
