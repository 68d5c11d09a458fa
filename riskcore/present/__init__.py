"""Sentences, tables and Plotly figures, shared by the pages and the reports."""
