"""Pictures that the app draws for itself."""
