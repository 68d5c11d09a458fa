"""A finding is a verdict with the figures behind it, decided once, here, from exact counts.

A page, a paper and the terminal only put it into words, so they cannot disagree.
"""
