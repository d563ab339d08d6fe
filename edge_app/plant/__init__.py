"""What leaves the station as it happens: the plant database, MQTT, and the page of all lines."""
