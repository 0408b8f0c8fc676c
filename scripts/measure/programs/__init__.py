"""Programs that run as processes of their own, and import nothing of this package."""
