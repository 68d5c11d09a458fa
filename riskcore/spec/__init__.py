"""What users state and save, as plain data: the plan, the meeting, the model and the record."""
