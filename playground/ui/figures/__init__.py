"""Taking figures out: PNG, SVG, PDF and GIF."""
