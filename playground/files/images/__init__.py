"""Image files as numbers."""
