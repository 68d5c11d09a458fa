"""What a capable analyst would write for the same figures, without intervals.

As a script: baseline.py EXTRACT PLAN.json
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from dcurves import dca
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, train_test_split
from statsmodels.stats.meta_analysis import combine_effects

THRESHOLDS = (1 / (1 + np.geomspace(1, 500, 200))).tolist()


def prepare(path, plan):
    rows = pd.read_excel(path) if str(path).endswith("xlsx") else pd.read_csv(path)
    if plan["id"]:
        rows = rows.drop_duplicates()
        if not pd.api.types.is_numeric_dtype(rows.heart_rate):
            text = rows.troponin_ng_l
            value = pd.to_numeric(text.str.lstrip("<"), errors="coerce")
            rows["troponin_ng_l"] = value.where(~text.str.startswith("<"), value / 2)
            rows["heart_rate"] = rows.heart_rate.str.removesuffix(" bpm").astype(int)
        rows = rows[(rows.systolic_bp > 0) & (rows.heart_rate < 999)]
    x = pd.get_dummies(rows[list(plan["predictors"])], drop_first=True, dtype=float)
    if plan["id"]:
        x = x.assign(troponin_ng_l=np.log1p(x.troponin_ng_l), not_run=x.troponin_ng_l.isna() * 1.0)
    return rows, sm.add_constant(x), rows[plan["outcome"]]


def fit_and_predict(x_train, y_train, x_test):
    fill = x_train.median()
    model = sm.Logit(y_train, x_train.fillna(fill)).fit(disp=0)
    return model, model.predict(x_test.fillna(fill))


def judge(y, risk):
    lp = logit(risk)
    return {
        "auc": metrics.roc_auc_score(y, risk),
        "brier": metrics.brier_score_loss(y, risk),
        "oe": y.mean() / risk.mean(),
        "slope": sm.Logit(y, sm.add_constant(lp)).fit(disp=0).params.iloc[1],
        "level": sm.Logit(y, np.ones(len(y)), offset=lp).fit(disp=0).params.iloc[0],
        "counts": metrics.confusion_matrix(y, risk >= 1 / 41).tolist(),
    }


def curves(y, **risks):
    return dca(pd.DataFrame({"y": y, **risks}), "y", list(risks), thresholds=THRESHOLDS)


def decision(path, plan):
    rows, x, y = prepare(path, plan)
    x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.35, random_state=7, stratify=y)
    model, a = fit_and_predict(x_train, y_train, x_test)
    b = expit(logit(a) + 0.95)
    figures = {"a": judge(y_test, a), "b": judge(y_test, b), "curves": curves(y_test, a=a, b=b)}
    return figures | {"rows": rows, "x": x, "y": y, "model": model, "risk": a, "held": y_test}


def evidence(done):
    rows, x, y, risk, held = (done[name] for name in ("rows", "x", "y", "risk", "held"))
    test, train = rows.loc[held.index], y.index.difference(held.index)
    groups = [pd.cut(test.age, [0, 44, 54, 64, 74, 200]), test.troponin_ng_l.isna()]
    groups += [test[name] for name in ("sex", "diabetes", "current_smoker", "prior_mi", "ecg_ischemia")]
    decoy = x.assign(month=rows.arrival_month)
    return [
        calibration_curve(held, risk, n_bins=10, strategy="quantile"),
        sm.nonparametric.lowess(held, risk, frac=2 / 3, it=0, delta=0.01 * np.ptp(risk)),
        metrics.roc_curve(held, risk),
        metrics.precision_recall_curve(held, risk),
        metrics.average_precision_score(held, risk),
        metrics.classification_report(held, risk >= 1 / 41),
        [
            (
                metrics.roc_auc_score(part, risk[part.index]),
                metrics.confusion_matrix(part, risk[part.index] >= 1 / 41),
            )
            for group in groups
            for _, part in held.groupby(group, observed=True)
            if part.nunique() == 2
        ],
        x.groupby(y).describe(),
        metrics.roc_auc_score(held, fit_and_predict(decoy.loc[train], y[train], decoy.loc[held.index])[1]),
    ]


def cross_validation(done, repeats):
    x, y = done["x"], done["y"]
    return [
        metrics.roc_auc_score(y.iloc[test], fit_and_predict(x.iloc[train], y.iloc[train], x.iloc[test])[1])
        for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=7).split(x, y)
    ]


def _by_group(rows, y, risk):
    groups = [pd.cut(rows.age, [0, 44, 54, 64, 74, 200]), rows.troponin_ng_l.isna()]
    groups += [rows[name] for name in ("sex", "diabetes", "current_smoker", "prior_mi", "ecg_ischemia")]
    both = pd.DataFrame({"y": y, "risk": risk, "admitted": risk >= 1 / 41})
    return [
        (
            metrics.roc_auc_score(part.y, part.risk),
            part.y.mean() / part.risk.mean(),
            part.groupby("admitted").y.sum(),
        )
        for group in groups
        for _, part in both.groupby(group, observed=True)
        if part.y.nunique() == 2
    ]


def _frozen(done, path, plan):
    rows, x, y = prepare(path, plan)
    return rows, x, y, done["model"].predict(x.fillna(done["x"].median()))


def review(done, path, plan):
    """The frozen model overall, by quarter, by month and by group; its inputs; and three remedies."""
    rows, x, y, risk = _frozen(done, path, plan)
    dates, lp = pd.to_datetime(rows.arrival_date), logit(risk)
    quarters = [judge(part, risk[part.index]) for _, part in y.groupby(dates.dt.quarter)]
    monthly = pd.DataFrame({"y": y, "risk": risk}).groupby(dates.dt.month).mean()
    train, test = train_test_split(y.index, test_size=0.35, random_state=7, stratify=y)
    level = sm.Logit(y[train], np.ones(len(train)), offset=lp[train]).fit(disp=0).params.iloc[0]
    line = sm.Logit(y[train], sm.add_constant(lp[train])).fit(disp=0)
    refit = fit_and_predict(x.loc[train], y[train], x.loc[test])[1]
    updates = [expit(lp[test] + level), line.predict(sm.add_constant(lp[test])), refit]
    remedies = [judge(y[test], each) for each in updates]
    return (
        judge(y, risk),
        curves(y, a=risk),
        quarters,
        monthly,
        _by_group(rows, y, risk),
        x.describe(),
        remedies,
    )


def history(done, paths, plan):
    """The same for each quarter's file, with remedies for the last alone."""
    earlier = [_frozen(done, path, plan) for path in paths[:-1]]
    figures = [(judge(y, risk), _by_group(rows, y, risk)) for rows, _, y, risk in earlier]
    return figures, review(done, paths[-1], plan)


def every_row(path, plan):
    _, x, y = prepare(path, plan)
    a = pd.Series(0.0, y.index)
    for train, test in StratifiedKFold(10, shuffle=True, random_state=7).split(x, y):
        a.iloc[test] = fit_and_predict(x.iloc[train], y.iloc[train], x.iloc[test])[1]
    b = expit(logit(a) + 0.95)
    return fit_and_predict(x, y, x)[0], judge(y, a), judge(y, b), curves(y, a=a, b=b)


def rivals(path, plan):
    """With a points score and a fixed rule beside the model."""
    done = decision(path, plan)
    rows, held = done["rows"], done["held"]
    train, points = rows.index.difference(held.index), sm.add_constant(rows.points)
    mapped = sm.Logit(done["y"][train], points.loc[train]).fit(disp=0).predict(points.loc[held.index])
    return done, curves(held, points=mapped, rule=(rows.troponin_ng_l[held.index] >= 14) * 1.0)


def sites(path, plan):
    """Each site on its own rows, pooled, and judged by a model that never saw it."""
    done = decision(path, plan)
    site, x, y, held = done["rows"].site, done["x"], done["y"], done["held"]
    each = [judge(part, done["risk"][part.index]) for _, part in held.groupby(site)]
    variances = [(1 - part.mean()) / part.sum() for _, part in held.groupby(site)]
    pooled = combine_effects(np.log([one["oe"] for one in each]), np.array(variances), use_t=True)
    unseen = [fit_and_predict(x[site != name], y[site != name], x[site == name])[1] for name in site.unique()]
    return done, pooled, [(metrics.roc_auc_score(y[risk.index], risk), risk.mean()) for risk in unseen]


def alerts(path):
    """Repeated scores by the stay: the decision curve, and at each threshold the alerts and the warning."""
    rows = pd.read_csv(path, parse_dates=["scored_at", "sepsis_at"])
    rows = rows[~(rows.scored_at >= rows.sepsis_at)].sort_values(["stay", "scored_at"])
    by_stay = rows.groupby("stay")
    stays = by_stay[["score", "sepsis"]].max()
    model = sm.Logit(stays.sepsis, sm.add_constant(stays.score)).fit(disp=0)
    risk = model.predict()
    block = (rows.scored_at - by_stay.scored_at.transform("min")) // pd.Timedelta(hours=12)
    peaks = rows.score.groupby([rows.stay, block]).max()
    ill = rows[rows.sepsis == 1]
    ill = ill.assign(hours=(ill.sepsis_at - ill.scored_at) / pd.Timedelta(hours=1))
    cuts = (logit(np.array(THRESHOLDS)) - model.params.iloc[0]) / model.params.iloc[1]
    figures = [
        ((peaks >= cut).sum(), ill[ill.score >= cut].groupby("stay").hours.max().median()) for cut in cuts
    ]
    return judge(stays.sepsis, risk), curves(stays.sepsis, a=risk, b=expit(logit(risk) + 0.95)), figures


if __name__ == "__main__":
    print(decision(sys.argv[1], json.loads(Path(sys.argv[2]).read_text("utf-8")))["a"])
