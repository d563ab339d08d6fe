"""How the screen's processes behave beside a running line."""

import multiprocessing
import os
import signal
import threading


def stay_with_parent() -> None:
    """Leave Ctrl-C to the station, and end if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
