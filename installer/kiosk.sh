#!/usr/bin/env bash
# Shows the touchscreen, full screen, in the desktop session of the kiosk's user.
set -euo pipefail
url=${LABELGATE_URL:?}

if ! browser=$(type -P chromium || type -P chromium-browser); then
    echo "Chromium is not installed" >&2
    sleep 60
    exit 1
fi
if type -P gsettings >/dev/null; then
    gsettings set org.gnome.desktop.session idle-delay 0 || true
    gsettings set org.gnome.desktop.screensaver lock-enabled false || true
fi
# Chromium's error page has no way back, so wait until the station listens.
python3 - "$url" <<'PYTHON'
import socket, sys, time
from urllib.parse import urlsplit

url = urlsplit(sys.argv[1])
while True:
    try:
        socket.create_connection((url.hostname, url.port or url.scheme), 2).close()
        break
    except OSError:
        time.sleep(1)
PYTHON
exec "$browser" --kiosk --incognito --no-first-run --noerrdialogs --password-store=basic \
    --disable-pinch --disable-background-networking \
    --disable-features=Translate,OverscrollHistoryNavigation "$url"
