"""A run put into words and written sums."""
