"""Painting routines, the same for the screen and for figures."""
