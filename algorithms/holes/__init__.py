"""The algorithms from drill holes to tonnes."""
