"""One short script for each screen."""
