"""Trust: one module a table."""
