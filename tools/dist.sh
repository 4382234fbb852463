#!/bin/sh
# Packs out/hellcat-VERSION-HOST.tar.gz: a tool that carries the image which `make` built.
set -eu
cd "$(dirname "$0")/.."
HELLCAT_BUNDLE=$PWD/out/yuzukineko.bin cargo build --release --locked --package hellcat
tool=${CARGO_TARGET_DIR:-target}/release/hellcat
name=hellcat-$("$tool" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
rm -rf "out/$name"
mkdir "out/$name"
cp -R "$tool" out/yuzukineko.bin out/yuzukineko.uf2 README.md LICENSE-* docs "out/$name"
tar -czf "out/$name.tar.gz" -C out "$name"
rm -rf "out/$name"
echo "out/$name.tar.gz"
