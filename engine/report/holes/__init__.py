"""The reports from drill holes to tonnes."""
