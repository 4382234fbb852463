#!/bin/sh
# Provides .cache/qemu/qemu-system-riscv32, version 10 or newer: the one on PATH, or Debian's backport.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD
mkdir -p .cache/qemu
cd .cache/qemu

if qemu-system-riscv32 --version 2>/dev/null | grep -q 'version [1-9][0-9]\.'; then
    ln -sf "$(command -v qemu-system-riscv32)" .
    exit 0
fi
if [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
    echo "error: the tests need qemu-system-riscv32, version 10 or newer, on PATH" >&2
    exit 1
fi
echo "Getting QEMU" >&2
. "$root/tools/setup/private-apt.sh"
private_apt -d --no-install-recommends -t "$VERSION_CODENAME-backports" install qemu-system-riscv
for package in apt/cache/archives/*.deb; do
    case ${package##*/} in libc6_* | libgcc-s1_*) ;; *) dpkg -x "$package" root ;; esac
done
rm -rf apt
cat >qemu-system-riscv32 <<'WRAPPER'
#!/bin/sh
root=$(dirname "$0")/root arch=$(uname -m)-linux-gnu
export LD_LIBRARY_PATH="$root/usr/lib/$arch:$root/lib/$arch" QEMU_MODULE_DIR="$root/usr/lib/$arch/qemu"
exec "$root/usr/bin/qemu-system-riscv32" -L "$root/usr/share/qemu" "$@"
WRAPPER
chmod +x qemu-system-riscv32
