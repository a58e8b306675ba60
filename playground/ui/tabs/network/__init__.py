"""The Network tab: every layer at once."""
