#!/bin/sh
# Installs the last commit in both ways, outside the checkout, and opens each dashboard as a browser would.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT

fetch() { curl -fsSL --noproxy '*' --max-time 30 --cookie "$work/cookies" --cookie-jar "$work/cookies" "$@"; }

# serves PROGRAM TOOL: started in the current folder, PROGRAM lists TOOL on its first page and serves that page's script.
serves() {
	: >"$work/output"
	"$1" serve --listen 127.0.0.1:0 >>"$work/output" &
	server=$!
	tries=0
	until url=$(grep -o 'http://[^ ]*' "$work/output"); do
		[ $((tries += 1)) -le 30 ] || { echo "$1 printed no sign-in URL." >&2; exit 1; }
		sleep 1
	done
	fetch -o "$work/page" "$url"
	grep -q "$2" "$work/page" || { echo "The first page of $1 does not list $2." >&2; exit 1; }
	script=$(grep -o '/static/[^"]*\.js[^"]*' "$work/page" | head -n 1)
	fetch -o /dev/null "${url%%/\?*}${script:?the first page names no script}"
	kill "$server"
	wait "$server"
	server=
}

git clone -q "file://$checkout" "$work/clone"
cd "$work/clone"
scripts/dist.sh 0.0.0-check "$work/dist" "$(go env GOOS)/$(go env GOARCH)"
GOBIN=$work/bin go install ./cmd/server
cd "$work/dist"
rm -rf "$work/clone"

shasum -a 256 -c SHA256SUMS
tar -xzf tct_*.tar.gz
cd tct_*/
./tct --version | grep -F 0.0.0-check
serves ./tct weather
echo 'The archive serves the dashboard.'

mkdir "$work/empty"
cd "$work/empty"
serves "$work/bin/server" echo
echo 'The program from go install serves the dashboard.'
