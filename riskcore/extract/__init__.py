"""From the bytes of a file to a clean cohort, by the Plan."""
