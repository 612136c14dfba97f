"""Statistics of a survey's assays."""
