"""From composites to tonnes: domain geometry, realisations and the block model."""
