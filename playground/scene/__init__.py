"""What the user works on, and the pure edits that change it."""
