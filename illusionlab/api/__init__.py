"""The commands as Python functions. `illusionlab` exports them."""
