"""Stands in for pypylon with a camera whose input is wired to the simulated belt's photo-eye.

pylon's own emulator has neither an input line nor time stamps. Frames wait in the wire as they do
in the driver. BELT names the belt's folder; the camera "clockless" stamps nothing.
"""

import os
import time
from pathlib import Path
from types import SimpleNamespace as Parts

from edge_app.simulator.belt_camera import BeltCamera

TICKS_PER_S = 125_000_000


def ticks(moment):
    return round((moment + 1234) * TICKS_PER_S)


class InstantCamera:
    def __init__(self, serial):
        self.belt = BeltCamera(Path(os.environ["BELT"]), is_wired=True)
        self.has_clock, self.count = serial != "clockless", 0
        self.TriggerMode, self.TriggerSource = Parts(Value=None), Parts(Value=None)
        self.Open = self.DestroyDevice = self.IsCameraDeviceRemoved = lambda: None
        self.StartGrabbing = lambda strategy: None
        if self.has_clock:
            self.GevTimestampTickFrequency = Parts(Value=TICKS_PER_S)
            self.GevTimestampValue = latched = Parts(Value=None)
            self.GevTimestampControlLatch = Parts(
                Execute=lambda: setattr(latched, "Value", ticks(time.monotonic()))
            )

    def RetrieveResult(self, wait_ms, on_timeout):
        frame = self.belt.grab(wait_ms / 1000)
        if frame is None:
            return Parts(IsValid=lambda: False)
        self.count += 1
        return Parts(
            **dict.fromkeys(("IsValid", "GrabSucceeded", "Release"), lambda: True),
            BlockID=self.count,
            TimeStamp=ticks(frame.taken_at) if self.has_clock else 0,
            PixelType=None,
            GetArray=lambda: frame.image,
        )


_cameras = [Parts(GetSerialNumber=lambda name=name: name) for name in ("stamping", "clockless")]
_factory = Parts(EnumerateDevices=lambda: _cameras, CreateDevice=lambda it: it.GetSerialNumber())
genicam = Parts(GenericException=OSError)
pylon = Parts(
    TlFactory=Parts(GetInstance=lambda: _factory),
    InstantCamera=InstantCamera,
    ImageFormatConverter=lambda: Parts(Convert=lambda result: result),
    IsMonoImage=lambda kind: False,
    **dict.fromkeys(("GrabStrategy_OneByOne", "TimeoutHandling_Return", "PixelType_BGR8packed")),
)
