"""Method 2: from drill-hole tables to a block model and its tonnage."""
