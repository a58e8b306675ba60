"""The engine: operations, layers and networks, in numpy alone."""
