"""Finding where a network fails."""
