from tests.used_station import cartons, station, used_station  # noqa: F401
