"""From a picture to the numbers that a network reads. preparation.py lists the steps."""
