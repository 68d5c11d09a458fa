"""Whether to believe the score. Each function returns a tidy table or an estimate."""
