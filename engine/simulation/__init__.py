"""Method 3: direct-sampling simulation, with KD-ADS's path and neighbourhood."""
