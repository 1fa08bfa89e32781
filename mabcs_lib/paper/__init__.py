"""The paper: the problem, the policies, the simulator and the bounds."""
