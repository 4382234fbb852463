#!/bin/sh
# Puts Freedoom and the shareware Doom in .cache/wads, from Debian's packages.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD

if [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
    echo "error: the WADs come from Debian's packages; here, use 'make run WAD=FILE' or fill .cache/wads by hand" >&2
    exit 1
fi
echo "Getting Freedoom and the shareware Doom" >&2
mkdir -p .cache/wads .cache/wads.partial
cd .cache/wads.partial
. "$root/tools/setup/private-apt.sh"
private_apt download freedoom doom-wad-shareware
for package in *.deb; do dpkg -x "$package" .; done
mv usr/share/games/doom/doom1.wad usr/share/games/doom/freedoom[12].wad ../wads/
cd .. && rm -rf wads.partial
