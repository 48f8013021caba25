"""Audits: regions, their roles, findings, a mended picture, and the page that shows them."""
