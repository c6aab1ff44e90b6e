#!/bin/sh
# Usage: check-image.sh BUILDAH
# Builds both targets of the Dockerfile and runs them, as root on Linux, with no engine and no registry.
# The base images are assembled from this machine's Go, Node.js and Python.
set -eu
cd "$(dirname "$0")/.."
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
b() { "$program" --storage-driver vfs --root "$work/store" --runroot "$work/run" "$@"; }

# gather IMAGE PATH... puts files of this machine at the same paths in IMAGE's folder.
gather() {
	mkdir -p "$work/$1"
	folder=$work/$1
	shift
	cp -RL --parents "$@" "$folder"
	chmod -R a+rX "$folder"
}

# commit IMAGE [OPTION...] makes localhost/IMAGE from its folder, with options of buildah config.
commit() {
	image=$1
	shift
	container=$(b from scratch)
	b copy -q "$container" "$work/$image" /
	b config --env PATH=/usr/local/go/bin:/usr/local/bin "$@" "$container"
	b commit -q --rm "$container" "localhost/$image" >/dev/null
}

gather go /etc/ssl/certs/ca-certificates.crt
mkdir -p "$work/go/tmp" "$work/go/usr/local/go"
# vfs copies an image whole at each use, so the toolchain goes without its tests and its own source.
tar -chf - -C "$(go env GOROOT)" --exclude testdata --exclude '*_test.go' --exclude src/cmd VERSION go.env bin/go lib pkg src |
	tar -xf - -C "$work/go/usr/local/go"
commit go --env GOROOT=/usr/local/go --env HOME=/root --env GOPROXY=off --env GOCACHE=/host/build --env GOMODCACHE=/host/modules

node=$(node -p process.execPath)
install -D "$node" "$work/node/usr/local/bin/node"
commit node

python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
# shellcheck disable=SC2046 # a list of paths
gather python "$python" $(ldd "$python" "$node" | grep -o '/[^ ]* (' | tr -d '(' | sort -u)
gather python "$(python3 -c 'import encodings; print(encodings.__path__[0])')" "$(python3 -c 'import os; print(os.__file__)')"
install -d -m 1777 "$work/python/tmp"
mkdir -p "$work/python/usr/local/bin"
ln -s "$python" "$work/python/usr/local/bin/python3"
commit python

go list -deps ./cmd/server >/dev/null # fills the module cache, which the build only reads

# start [OPTION...] builds an image, and makes the container that run uses.
start() {
	b bud -q --pull-never --format docker --isolation chroot -t localhost/tct "$@" \
		-v "$(go env GOCACHE):/host/build" -v "$(go env GOMODCACHE):/host/modules:ro" \
		--build-arg BUILD_IMAGE=localhost/go --build-arg NODE_IMAGE=localhost/node --build-arg PYTHON_IMAGE=localhost/python \
		--build-arg VERSION=0.0.0-check . >/dev/null
	container=$(b from --pull-never localhost/tct)
	root=$(b mount "$container")
	expect 65532:65532 b inspect --format '{{.Docker.Config.User}}' "$container"
	expect 65532 stat -c %u "$root/data"
	expect 0.0.0-check run tct --version
	expect hello run tct call echo message=hello
}
run() { b run --isolation chroot "$container" -- "$@"; }

# expect TEXT COMMAND...
expect() {
	text=$1
	shift
	output=$("$@")
	case $output in
	*"$text"*) ;;
	*) printf '%s printed no "%s":\n%s\n' "$*" "$text" "$output" >&2 && exit 1 ;;
	esac
}

start --target minimal
expect 'BEGIN CERTIFICATE' head -n 1 "$root/etc/ssl/certs/ca-certificates.crt"
echo "The minimal image runs, and holds $(du -sm "$root" | cut -f 1) MiB."

start
b copy -q "$container" examples/tools /workspace/tools >/dev/null
expect Oslo run tct call weather city=Oslo
expect 65532 run python3 -S -c 'import posix; print(posix.getuid())'
# The container shares this machine's network, so the server gets a free loopback port.
expect healthy run node -e '
	const { spawn, execFileSync } = require("node:child_process");
	const server = spawn("tct", ["serve", "--json", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
	server.stdout.once("data", (line) => {
		try {
			execFileSync("tct", ["health"], { env: { ...process.env, TCT_LISTEN: JSON.parse(line).listen } });
			console.log("healthy");
		} finally {
			server.kill();
		}
	});'
echo 'The default image runs Node.js, Python and a healthy server.'
