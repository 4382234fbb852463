#!/bin/sh
# Checks the Rust version, and makes `core` and `alloc` available for RV32.
set -eu
cd "$(dirname "$0")/../.."

target=riscv32imac-unknown-none-elf
needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
found=$(rustc -V 2>/dev/null | cut -d' ' -f2)
if [ "$(printf '%s\n' "$needed" "${found:-0}" | sort -t. -k1,1n -k2,2n | head -n 1)" != "$needed" ]; then
    echo "error: Hellcat needs Rust $needed or newer, and found ${found:-none}" >&2
    exit 1
fi

sysroot=$PWD/.cache/rv32-$found
if [ ! -d "$sysroot/lib" ]; then
    if [ -d "$(rustc --print sysroot)/lib/rustlib/$target" ] || rustup target add $target 2>/dev/null; then
        rm -f .cargo/local.toml
        exit 0
    fi

    # No prebuilt libraries, so build them from the source that matches the compiler.
    library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
    if [ ! -d "$library" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: 'rustup target add $target' failed; install that target, rust-src or micromamba" >&2
            exit 1
        fi
        micromamba create -y -q -p "$sysroot/src" -c conda-forge --no-deps "rust-src=$found" >/dev/null
        library=$sysroot/src/lib/rustlib/src/rust/library
    fi
    echo "Building the RV32 libraries" >&2
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cembed-bitcode=yes" \
        cargo build --quiet --release --locked --manifest-path "$library/alloc/Cargo.toml" \
        --features compiler-builtins-mem --target $target --target-dir "$sysroot/build"
    mkdir -p "$sysroot/build/lib/rustlib/$target/lib"
    cp "$sysroot/build/$target/release/deps/"*.rlib "$sysroot/build/lib/rustlib/$target/lib/"
    mv "$sysroot/build/lib" "$sysroot/lib"
    rm -rf "$sysroot/build" "$sysroot/src"
fi
printf "[target.%s]\nrustflags = ['--sysroot', '''%s''']\n" $target "$sysroot" >.cargo/local.toml
