"""The Explore tab: one stage of the network, in numbers."""
