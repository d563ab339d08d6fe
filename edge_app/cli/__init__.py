"""The labelgate command: thin wrappers, one module a command or group."""
