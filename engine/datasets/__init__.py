"""Made-up data whose truth is known."""
