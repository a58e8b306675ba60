"""What the panels show: the scene model, and each tab's settings and results."""
