"""The domains: which there are, and where each lies."""
