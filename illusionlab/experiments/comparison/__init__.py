"""Many searches under equal terms: running them, their statistics, and the report."""
