"""The search: scoring, the loop, its finalists, and the folder that it is kept in."""
