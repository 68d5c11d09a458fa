"""The dashboard, with a Cohort page and slides that fail and quote a patient's id. Run with the port."""

import sys

from riskcore import pack
from riskcore.cli import main
from riskcore.present import cohort

if __name__ == "__main__":
    cohort.answer = pack.deck = lambda *_: int("SYN" + "10000001")
    main(["--port", sys.argv[1]])
