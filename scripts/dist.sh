#!/bin/sh
# Usage: dist.sh VERSION FOLDER OS/ARCH...
# Writes an archive for each platform into FOLDER, and SHA256SUMS for them.
set -eu
version=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/archives"

for platform; do
	export GOOS="${platform%/*}" GOARCH="${platform#*/}"
	name=tct_${version}_${GOOS}_$GOARCH
	mkdir "$work/$name"
	git ls-files README.md CHANGELOG.md docs examples tct.yaml | tar -cf - -T - | tar -xf - -C "$work/$name"
	make -s build VERSION="$version" BINARY="$work/$name/tct$(go env GOEXE)"
	case $GOOS in
	windows) (cd "$work" && zip -qr "archives/$name.zip" "$name") ;;
	*) tar -czf "$work/archives/$name.tar.gz" -C "$work" "$name" ;;
	esac
	echo "Built $name"
done

(cd "$work/archives" && shasum -a 256 tct_*) >"$out/SHA256SUMS"
mv "$work"/archives/* "$out"
