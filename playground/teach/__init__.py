"""What is taught with: data sets, training runs, stress tests, lessons and questions."""
