#!/usr/bin/env bash
# The installed `labelgate` command. Root becomes the station's user, so that it leaves no file
# that the station cannot write.
set -euo pipefail
release=$(dirname "$(dirname "$(readlink -f "$0")")")
root=${release%/opt/labelgate/releases/*}
export LABELGATE_STATION=${LABELGATE_STATION:-$root/var/lib/labelgate}

if ((EUID != 0)); then
    exec "$release/venv/bin/labelgate" "$@"
fi
IFS=: read -r _ _ user group _ < <(grep '^labelgate:' "$root/etc/passwd")
groups=$(awk -F: '$4 ~ /(^|,)labelgate(,|$)/ { printf ",%s", $3 }' "$root/etc/group")
as_station=(setpriv --reuid "$user" --regid "$group" --groups "$group$groups" --no-new-privs)
export HOME=$root/var/lib/labelgate
# The audit trail names the person.
export LOGNAME=${SUDO_USER:-root}
"${as_station[@]}" test -x "$PWD" || cd "$HOME"
exec "${as_station[@]}" "$release/venv/bin/labelgate" "$@"
