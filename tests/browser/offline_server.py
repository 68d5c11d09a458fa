"""The dashboard, which notes in its log where Streamlit would look up its own address. Run with the port."""

import sys

from streamlit import net_util

from riskcore.cli import main

if __name__ == "__main__":
    net_util.get_internal_ip = net_util.get_external_ip = lambda: print("ADDRESS LOOKUP", flush=True)
    main(["--port", sys.argv[1]])
