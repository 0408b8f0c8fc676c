"""Speed: one module a group of rows."""
