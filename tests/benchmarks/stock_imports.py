"""A page that only imports the libraries that riskcore stands on."""

import openpyxl  # noqa: F401
import pandas  # noqa: F401
import plotly.graph_objects  # noqa: F401
import sklearn.metrics  # noqa: F401
import sklearn.model_selection  # noqa: F401
import statsmodels.api  # noqa: F401
import streamlit as st

st.title("Imported")
