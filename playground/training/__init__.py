"""Training runs, and getting a network ready for one."""
