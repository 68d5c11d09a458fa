"""From a cohort to what is known about it: split, fit, evaluate, decide each verdict, review, disclose."""
