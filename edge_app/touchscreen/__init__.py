"""The touchscreen and its HTTP API: a process that reads, and asks the station to change."""
