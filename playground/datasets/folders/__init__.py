"""Understanding the folders, zips and tables that people bring."""
