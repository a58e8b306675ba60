"""Lessons, practice, worksheets and presenting."""
