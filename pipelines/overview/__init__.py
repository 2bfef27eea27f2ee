"""The class at a glance: what went wrong in each problem, and for how many students."""
