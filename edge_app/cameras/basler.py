"""Basler cameras, through pypylon."""

from functools import partial

from pypylon import genicam, pylon

from edge_app.cameras.camera import CameraError
from edge_app.cameras.clock import CameraClock
from edge_app.cameras.device import Shot
from edge_app.cameras.features import Features, choose_serial, configure
from edge_app.errors import raising
from edge_app.settings.camera_config import CameraConfig

_EMULATOR_SERIALS = "0815-"
_NO_BLOCK_ID = 2**64 - 1
_DRIVER_ERRORS = (genicam.GenericException,)
_reporting = partial(raising, CameraError, _DRIVER_ERRORS, "The Basler camera failed: {}")


class BaslerDevice:
    def __init__(self, config: CameraConfig) -> None:
        self._timeout_ms = config.timeout_ms
        self._converter = pylon.ImageFormatConverter()
        with _reporting():
            factory = pylon.TlFactory.GetInstance()
            # Asking the factory itself searches the network, which the emulator does not need.
            is_emulated = (config.source or "").startswith(_EMULATOR_SERIALS)
            finder = factory.CreateTl("BaslerCamEmu") if is_emulated else factory
            found = finder.EnumerateDevices()
            chosen = choose_serial([info.GetSerialNumber() for info in found], config.source)
            self.camera = pylon.InstantCamera(finder.CreateDevice(found[chosen]))
            try:
                self.camera.Open()
                self.features = Features(self.camera, _DRIVER_ERRORS, "Value", "Execute")
                configure(self.features, config)
                self._clock = CameraClock(self.features)
                self.camera.StartGrabbing(pylon.GrabStrategy_OneByOne)
            except BaseException:
                self.close()
                raise

    def fire(self) -> None:
        with _reporting():
            if self.camera.CanWaitForFrameTriggerReady():
                self.camera.WaitForFrameTriggerReady(
                    self._timeout_ms, pylon.TimeoutHandling_ThrowException
                )
            self.camera.ExecuteSoftwareTrigger()

    def fetch(self, timeout_s: float) -> Shot | None:
        with _reporting():
            if self.camera.IsCameraDeviceRemoved():
                raise CameraError("The Basler camera was unplugged")
            wait_ms = round(timeout_s * 1000)
            result = self.camera.RetrieveResult(wait_ms, pylon.TimeoutHandling_Return)
            if not result.IsValid():
                return None
            try:
                counter = None if result.BlockID == _NO_BLOCK_ID else result.BlockID
                if not result.GrabSucceeded():
                    return Shot(None, counter)
                exposed_at = self._clock.time_of(result.TimeStamp)
                is_grey = pylon.IsMonoImage(result.PixelType)
                self._converter.OutputPixelFormat = (
                    pylon.PixelType_Mono8 if is_grey else pylon.PixelType_BGR8packed
                )
                return Shot(self._converter.Convert(result).GetArray(), counter, exposed_at)
            finally:
                result.Release()

    def flush(self) -> None:
        with _reporting():
            self.camera.StopGrabbing()
            self.camera.StartGrabbing(pylon.GrabStrategy_OneByOne)

    def close(self) -> None:
        self.camera.DestroyDevice()
