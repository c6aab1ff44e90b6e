#!/bin/sh
# Usage: check-compose.sh COMPOSE...
# Resolves compose.yaml under several environments. It needs no container engine.
set -eu
cd "$(dirname "$0")/.."
compose=$*
unset TCT_TOKEN TCT_PUBLIC_URL TCT_PORT TCT_BIND TCT_TOOLS_DIR TCT_SUITES_DIR

# shellcheck disable=SC2086 # "docker compose" is two words
resolve() { config=$(env "$@" $compose --env-file /dev/null -f compose.yaml config); }
expect() {
	for line; do
		echo "$config" | sed 's/^ *//' | grep -qxF "$line" || { printf '%s\nMissing: %s\n' "$config" "$line" >&2; exit 1; }
	done
}

resolve
expect 'host_ip: 127.0.0.1' 'published: "7410"' 'TCT_PUBLIC_URL: http://127.0.0.1:7410' 'TCT_TOKEN: null' 'init: true'
echo "$config" | sed -n 's|^ *source: /|/|p' | while read -r folder; do
	[ -d "$folder" ] || { echo "compose.yaml mounts $folder, which does not exist." >&2; exit 1; }
done

resolve TCT_PORT=8080
expect 'published: "8080"' 'TCT_PUBLIC_URL: http://127.0.0.1:8080'

resolve TCT_BIND=0.0.0.0 TCT_TOKEN=chosen TCT_PUBLIC_URL=https://staging.example.com/tct
expect 'host_ip: 0.0.0.0' 'TCT_TOKEN: chosen' 'TCT_PUBLIC_URL: https://staging.example.com/tct'
echo 'compose.yaml resolves as documented.'
