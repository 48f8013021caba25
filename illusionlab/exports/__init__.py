"""Pictures, pages, prints and swatch files. Knows nothing of the command line."""
