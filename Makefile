# Each target gets what it lacks by itself: the RV32 libraries, the WADs, QEMU.

HELLCAT = out/hellcat
TARGET = riscv32imac-unknown-none-elf
WADS = .cache/wads/freedoom2.wad
QEMU = .cache/qemu/qemu-system-riscv32

# Make would expand a dollar sign in a file name, and the shell a quote.
quoted = '$(subst ','\'',$(value $(1)))'

.PHONY: all toolchain run test test-long lint clean

all: toolchain
	cargo build --release --locked --package hellcat
	@mkdir -p out && rm -f $(HELLCAT) && cp "$${CARGO_TARGET_DIR:-target}/release/hellcat" $(HELLCAT)
	$(HELLCAT) image

toolchain:
	@tools/setup/rv32.sh

$(WADS):
	@tools/setup/wads.sh

$(QEMU):
	@tools/setup/qemu.sh

run: all $(if $(value WAD),,$(WADS))
	$(HELLCAT) run $(if $(value WAD),$(call quoted,WAD),.cache/wads/freedoom1.wad)

test: all $(WADS) $(QEMU)
	cargo test --locked

test-long: all $(WADS) $(QEMU)

lint: toolchain
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings

clean:
	cargo clean
	rm -f out/*.bin out/*.elf $(HELLCAT)
