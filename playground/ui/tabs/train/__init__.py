"""The Train tab: watch the filters being learned."""
