# What bin/conformance and bin/test need before they start. Each step does nothing if it has been done.
checkout=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
venv=$checkout/.venv

# Takes a command line.
as_root() {
    if [ "$(id -u)" = 0 ]; then
        sh -c "$1"
    elif command -v sudo >/dev/null; then
        echo "conformance: running as root: $1" >&2
        sudo sh -c "$1"
    else
        echo "conformance: there is no sudo here; have root run: $1" >&2
        exit 3
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "conformance: install what Debian calls $*, and try again" >&2
        exit 3
    fi
    as_root "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes $*" >&2
}

# Takes a name for what is installed, and pip's arguments.
install_in_venv() {
    stamp=$venv/installed-$1
    shift
    cmp -s "$checkout/pyproject.toml" "$stamp" && return
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv ca-certificates
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "conformance: it needs Python 3.11 or later, and python3 is $(python3 --version)" >&2
        exit 3
    fi
    echo "conformance: installing into $venv" >&2
    [ -x "$venv/bin/pip" ] || python3 -I -m venv "$venv"
    "$venv/bin/pip" install --quiet "$@" >&2
    cp "$checkout/pyproject.toml" "$stamp"
}

# Ubuntu 24.04 denies user namespaces to programs with no AppArmor profile. They are allowed for this command alone.
with_namespaces() {
    limit=kernel.apparmor_restrict_unprivileged_userns
    [ "$(PATH=$PATH:/usr/sbin:/sbin sysctl -n "$limit" 2>/dev/null)" = 1 ] || exec "$@"
    as_root "sysctl -q $limit=0"
    trap 'as_root "sysctl -q $limit=1"' EXIT
    # A shell runs a trap only between commands, so this one must be a job that it waits for.
    trap 'kill -TERM "$job" 2>/dev/null || true' INT TERM HUP
    exec 3<&0
    env --default-signal=INT,QUIT "$@" <&3 3<&- &
    job=$!
    while status=0 && { wait "$job" || status=$?; } && kill -0 "$job" 2>/dev/null; do :; done
    exit "$status"
}
