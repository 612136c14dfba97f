"""The layouts of the trade's files."""
