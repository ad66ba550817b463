"""Take from Python what another system lacks. Each Python process loads this, if it is on PYTHONPATH."""

import os
import sys

_LACKING = os.environ["IMITATION_LACKS"].split()


def _is_within_psutil():
    frame = sys._getframe()
    while frame and not frame.f_globals.get("__name__", "").startswith("psutil"):
        frame = frame.f_back
    return frame is not None


def _refuse(event, args):
    # On Linux, psutil reads /proc too. On macOS it has other means, so it is spared.
    is_proc = event in ("open", "os.listdir") and str(args[0]).startswith("/proc")
    if is_proc and "/proc" in _LACKING and not _is_within_psutil():
        raise FileNotFoundError(2, "No such file or directory", args[0])
    if event == "subprocess.Popen" and "sh" in _LACKING and os.path.basename(args[0] or "") in ("sh", "bash"):
        raise FileNotFoundError(2, "No such file or directory", args[0])
    if event == "subprocess.Popen" and "long-commands" in _LACKING and len(str(args[1])) > 32_767:
        raise OSError(7, "The command line is too long")


sys.addaudithook(_refuse)
if "psutil" in _LACKING:
    sys.modules["psutil"] = None
if "geteuid" in _LACKING and hasattr(os, "geteuid"):
    del os.geteuid
