"""How plugins come in: hooks, the registry, and the contracts that they are held to."""
