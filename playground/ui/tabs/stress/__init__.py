"""The Stress test tab: find where the network fails."""
