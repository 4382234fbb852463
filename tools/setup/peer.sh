#!/bin/sh
# Provides .cache/peer: Debian's clang, which knows XThead, and picolibc, to build the benchmark's peer with.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD
[ -x .cache/peer/clang ] && exit 0
if [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
    echo "error: the peer is built with Debian's clang and picolibc, and this is not Debian" >&2
    exit 1
fi
mkdir -p .cache/peer
cd .cache/peer

echo "Getting clang and picolibc" >&2
. "$root/tools/setup/private-apt.sh"
private_apt -d --no-install-recommends install clang-19
private_apt download picolibc-riscv64-unknown-elf
for package in apt/cache/archives/*.deb; do
    case ${package##*/} in libc6* | libgcc-* | libstdc++*) ;; *) dpkg -x "$package" root ;; esac
done
dpkg --fsys-tarfile picolibc*.deb | tar -x -C root --wildcards '*/include/*' '*/release/rv32imac/*'
ln -s root/usr/lib/picolibc/riscv64-unknown-elf picolibc
rm -rf apt picolibc*.deb
cat >clang <<'WRAPPER'
#!/bin/sh
root=$(dirname "$0")/root arch=$(uname -m)-linux-gnu
export LD_LIBRARY_PATH="$root/usr/lib/$arch:$root/lib/$arch"
exec "$root/usr/lib/llvm-19/bin/clang" "$@"
WRAPPER
chmod +x clang
