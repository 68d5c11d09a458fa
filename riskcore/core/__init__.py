"""The mathematics: arrays in, estimates and tidy tables out. It imports nothing else of riskcore.

Read `sample` and `estimate` first, then `counts`, on which every decision figure rests.
"""
