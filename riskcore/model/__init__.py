"""Split the rows, fit on one side, and freeze what was learned."""
