"""The dashboard, with a Cohort page that fails and quotes a patient's id. Run with the port."""

import sys

from riskcore.cli import main
from riskcore.present import cohort

if __name__ == "__main__":
    cohort.answer = lambda *_: int("SYN" + "10000001")
    main(["--port", sys.argv[1]])
