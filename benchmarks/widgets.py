"""How long the widgets take to answer a control, picture included."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tools.notebooks import SCRIPTS, execute_and_check, read_script


def run() -> Iterator[dict[str, Any]]:
    for script in SCRIPTS:
        redraws = execute_and_check(read_script(script))["redraws"]
        medians = {
            (widget, control): 1000 * np.median(seconds)
            for widget, controls in redraws.items()
            for control, seconds in controls.items()
        }
        slowest = max(medians, key=medians.get, default=("", ""))
        yield {
            "notebook": script.stem,
            "controls": len(medians),
            "typical control (ms)": np.median(list(medians.values()) or np.nan),
            "slowest control (ms)": medians.get(slowest, np.nan),
            "which": slowest[1],
        }
