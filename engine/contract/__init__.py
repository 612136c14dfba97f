"""What jobs take and give, which both processes import."""
