"""The jobs from drill holes to tonnes."""
