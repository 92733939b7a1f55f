"""The rules of a small lending library."""
