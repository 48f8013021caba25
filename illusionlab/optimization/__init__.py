"""The search: its space, plan, loop, finalists, verdict and folder."""
