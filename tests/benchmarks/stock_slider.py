"""The same figures behind a stock st.slider, in a fragment, and two empty pages."""

import os

import plotly.graph_objects as go
import streamlit as st

import riskcore
from riskcore.study.strategies import model_a, model_b
from riskcore.study.sweep import SLIDER_RATIOS


@st.cache_resource
def curves():
    analysis = riskcore.analyse(os.environ["EXTRACT"])
    samples = [model_a(analysis).sample, model_b(analysis, 0.95).sample]
    return [riskcore.decision_curve(sample.outcome, sample.risk) for sample in samples]


@st.fragment
def live():
    at = st.slider("Cost ratio", 0, len(SLIDER_RATIOS) - 1, 60)
    figure = go.Figure()
    for curve in curves():
        for place, name in zip(st.columns(4), ["threshold", "admitted", "caught", "missed"], strict=True):
            place.metric(name, f"{curve[name][at]:.6g}")
        figure.add_scatter(x=curve["ratio"], y=curve["net_benefit"])
    st.plotly_chart(figure.add_vline(SLIDER_RATIOS[at]).update_layout(height=300), key="curve")


def slider():
    st.title("Slider")
    live()


def first():
    st.title("First")


def second():
    st.title("Second")


st.navigation(
    [st.Page(page, title=page.__name__.title()) for page in (slider, first, second)], position="top"
).run()
