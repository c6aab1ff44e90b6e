#!/bin/sh
# Usage: bench-peers.sh BINARY
# Times tct beside its peers, and prints a Markdown table. It needs npm, Node 24, wrk and Chromium.
#   PEERS_DIR   where the peers are installed; default tct-peers in the user's cache folder
#   PEERS_NODE  the node program; default the one on PATH
#   ROWS        some of launch,page,cli,case,cases,model,load,live; default all
set -eu
binary=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
peers=${PEERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tct-peers}
peers=$(mkdir -p "$peers" && cd "$peers" && pwd)
[ -z "${PEERS_NODE:-}" ] || PATH=$(cd "$(dirname "$PEERS_NODE")" && pwd):$PATH
cd "$(dirname "$0")/.."

[ "$(node -p 'parseInt(process.versions.node)')" -ge 24 ] ||
	{ echo 'MCP Inspector needs Node 24. Put it on PATH, or name it in PEERS_NODE.' >&2; exit 1; }

# Usage: provide FOLDER PACKAGE VERSION
provide() {
	grep -qs "\"version\": \"$3\"" "$peers/$1/node_modules/$2/package.json" ||
		npm install --prefix "$peers/$1" --ignore-scripts --save-exact --no-audit --no-fund "$2@$3" >&2
	echo "$2 $3" >&2
}
provide inspector @modelcontextprotocol/inspector 2.19.0
provide promptfoo promptfoo 0.126.0
provide aimock @copilotkit/aimock 1.44.0
echo "Node $(node --version), $(getconf _NPROCESSORS_ONLN) cores" >&2

go build -o bin/peers ./bench/peers
set -- bin/peers -tct "$binary" -peers "$peers" -rows "${ROWS:-}"

# promptfoo reports usage even when told not to, so nothing gets more than loopback.
for flags in -n -rn; do
	if unshare "$flags" ip link set lo up 2>/dev/null; then
		exec unshare "$flags" sh -c 'ip link set lo up && exec "$@"' sh "$@"
	fi
done
echo 'No network namespace is available here, so the peers can reach the network.' >&2
exec "$@"
