"""A Mosquitto of the tests' own on loopback, and a subscriber that it remembers."""

import getpass
import json
import socket
import subprocess
import threading
import time
from contextlib import suppress

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.plc.network import free_port


class Broker:
    """With the settings that the manual asks for."""

    def __init__(self, folder, *settings):
        self.folder, self.port, self._process = folder, free_port(), None
        self.url = f"mqtt://127.0.0.1:{self.port}"
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1"]
        lines += ["persistence true", f"persistence_location {folder}/", "autosave_interval 1"]
        lines += ["max_queued_messages 0", *(settings or ["allow_anonymous true"])]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self.start()

    def start(self):
        call = ["/usr/sbin/mosquitto", "-c", self.folder / "mosquitto.conf"]
        self._process = subprocess.Popen(call, stderr=subprocess.DEVNULL)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("Mosquitto did not start")

    def kill(self):
        self._process.kill()
        self._process.wait()

    close = kill

    def retained(self, topic):
        call = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), "-t", topic]
        return json.loads(subprocess.check_output([*call, "-C", "1", "-W", "20"]))


class Subscriber:
    def __init__(self, broker, topic):
        self.heard, subscribed = [], threading.Event()
        saved = broker.folder / "mosquitto.db"
        self._client = client = Client(CallbackAPIVersion.VERSION2, "mes", clean_session=False)
        client.on_message = lambda _, __, message: self.heard.append(
            (message.topic.rpartition("/")[2], json.loads(message.payload))
        )
        client.on_subscribe = lambda *_: subscribed.set()
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", broker.port)
        client.subscribe(f"{topic}/#", qos=1)
        client.loop_start()
        assert subscribed.wait(20)
        while not (saved.exists() and topic.encode() in saved.read_bytes()):
            time.sleep(0.05)

    def events(self):
        """Each the first time that it came."""
        first = {each["hash"]: (kind, each) for kind, each in [*self.heard] if kind != "state"}
        return [*first.values()]

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()
