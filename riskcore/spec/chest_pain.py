"""The built-in plan. Apart from the demo generator, no other code knows these columns."""

from riskcore.spec.plan import Column, Plan, Split, Wording

_PREDICTORS = {
    "age": Column(
        label="Age", kind="number", unit="years", low=0, high=120, missing="exclude", per=10,
        bands=(18, 45, 55, 65, 75),
    ),
    "sex": Column(label="Sex", kind="category", levels=("Female", "Male"), missing_label="other or unknown"),
    "systolic_bp": Column(
        label="Systolic pressure", kind="number", unit="mmHg", low=20, high=350, missing="exclude", per=10
    ),
    "heart_rate": Column(
        label="Heart rate", kind="number", unit="bpm", low=10, high=350, missing="exclude", per=10
    ),
    "troponin_ng_l": Column(
        label="Troponin", kind="number", unit="ng/L", low=0, typical=(0.2, 20_000), transform="log",
        missing_label="not run",
    ),
    "diabetes": Column(label="Diabetes", kind="yes_no"),
    "current_smoker": Column(label="Current smoker", kind="yes_no"),
    "prior_mi": Column(label="Previous heart attack", kind="yes_no"),
    "ecg_ischemia": Column(label="ECG ischaemia", kind="yes_no"),
}  # fmt: skip

CHEST_PAIN = Plan(
    name="Chest pain",
    outcome="major_event_30d",
    predictors=tuple(_PREDICTORS),
    id="patient_id",
    date="arrival_date",
    practice="admitted",
    decoys=("arrival_month",),
    optional=("arrival_date", "admitted", "arrival_month"),
    columns={
        **_PREDICTORS,
        "arrival_month": Column(label="Arrival month"),
        "major_event_30d": Column(label="Major cardiac event within 30 days"),
    },
    # Two real attendances do not share an id, vital signs and a troponin, whatever else the file holds.
    copies="plan columns",
    follow_up_days=30,
    split=Split(method="patient"),
    wording=Wording(event="major cardiac event", events="major cardiac events"),
)
