"""What the columns of drill tables and composites mean."""
