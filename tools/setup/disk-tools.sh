#!/bin/sh
# Provides .cache/disk-tools/bin, with the programs that make and check the tests' cards: those on
# the system, or Debian's.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD
programs="mkfs.vfat fsck.vfat mkfs.exfat fsck.exfat sfdisk"
PATH=$PATH:/usr/sbin:/sbin
rm -rf .cache/disk-tools
mkdir -p .cache/disk-tools/staging
cd .cache/disk-tools

missing=
for program in $programs; do
    if path=$(command -v "$program"); then ln -s "$path" staging/; else missing="$missing $program"; fi
done
if [ -n "$missing" ]; then
    if [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
        echo "error: the tests need$missing (dosfstools, exfatprogs, util-linux) on PATH" >&2
        exit 1
    fi
    echo "Getting$missing" >&2
    . "$root/tools/setup/private-apt.sh"
    private_apt -d --no-install-recommends install dosfstools exfatprogs fdisk
    for package in apt/cache/archives/*.deb; do
        case ${package##*/} in libc6_* | libgcc-s1_*) ;; *) dpkg -x "$package" root ;; esac
    done
    rm -rf apt
    for program in $missing; do
        cat >"staging/$program" <<'WRAPPER'
#!/bin/sh
root=$(dirname "$0")/../root arch=$(uname -m)-linux-gnu program=$(basename "$0")
export LD_LIBRARY_PATH="$root/usr/lib/$arch:$root/lib/$arch" PATH="$root/usr/sbin:$root/sbin"
exec "$program" "$@"
WRAPPER
        chmod +x "staging/$program"
    done
fi
mv staging bin
