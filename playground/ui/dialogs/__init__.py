"""Asking the user, and the work that goes on behind a dialog."""
