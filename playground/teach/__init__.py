"""What is taught with: data sets and the drawings that they are made of."""
