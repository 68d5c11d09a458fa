"""What a rule does: counts at thresholds, net benefit, capacity and options."""
