"""Words, charts and documents, from aggregates. It never sees a patient's row, and decides nothing."""
