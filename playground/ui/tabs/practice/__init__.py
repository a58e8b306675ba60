"""The Practice tab, and its questions on paper."""
