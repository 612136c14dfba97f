"""Self-contained HTML reports. They draw and word results, and compute none."""
