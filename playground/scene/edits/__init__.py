"""Pure functions from one scene to the next."""
