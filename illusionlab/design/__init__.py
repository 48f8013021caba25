"""Audits of designs, and corrections of their colors."""
