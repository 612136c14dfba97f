"""Writers of outputs."""
