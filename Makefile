# Each target gets what it lacks by itself: the RV32 libraries, the WADs, QEMU.

HELLCAT = out/hellcat
CLIPPY_FIRMWARE = cargo clippy --locked --target riscv32imac-unknown-none-elf
WADS = .cache/wads/freedoom2.wad
FREEDOOMS = .cache/wads/freedoom1.wad .cache/wads/freedoom2.wad
ALL_WADS = .cache/wads/doom1.wad $(FREEDOOMS)
QEMU = .cache/qemu/qemu-system-riscv32
DISK_TOOLS = .cache/disk-tools/bin

# Make would expand a dollar sign in a file name, and the shell a quote.
quoted = '$(subst ','\'',$(value $(1)))'

.PHONY: all toolchain run test test-long lint bench clean flash load selftest dist

all: toolchain
	cargo build --release --locked --package hellcat
	@mkdir -p out && rm -f $(HELLCAT) && cp "$${CARGO_TARGET_DIR:-target}/release/hellcat" $(HELLCAT)
	$(HELLCAT) image
	$(HELLCAT) image --board small
	$(HELLCAT) flash --uf2 out/yuzukineko.uf2

toolchain:
	@tools/setup/rv32.sh

$(WADS):
	@tools/setup/wads.sh

$(QEMU):
	@tools/setup/qemu.sh

$(DISK_TOOLS):
	@tools/setup/disk-tools.sh

run: all $(if $(value WAD),,$(WADS))
	$(HELLCAT) run $(if $(value WAD),$(call quoted,WAD),.cache/wads/freedoom1.wad)

flash: all
	$(HELLCAT) flash $(if $(value WAD),--wad $(call quoted,WAD)) $(if $(value LOADER),--loader $(call quoted,LOADER))

selftest: all
	$(HELLCAT) flash --ram --app selftest

load: all
	$(HELLCAT) flash --ram $(if $(value APP),--app $(call quoted,APP))

dist: all
	@tools/dist.sh

test: all $(WADS) $(QEMU) $(DISK_TOOLS)
	$(HELLCAT) image --board qemu-virt
	$(HELLCAT) image --board small --app test-in-place --output out/small-test.bin
	$(HELLCAT) build apps/examples --output out
	cargo test --locked
	$(HELLCAT) test
	$(HELLCAT) test --board qemu-virt

test-long: all $(WADS) $(QEMU) $(DISK_TOOLS)
	for seed in 1 2 3 4 5 6 7; do $(HELLCAT) test --seed $$seed || exit; done
	cargo test --locked --package hellcat --test all_demos_on_board --test title_loops
	cargo test --locked --release --package music --test whole_tracks
	cargo test --locked --package hellcat --test all_power_cuts --test install
	cargo test --locked --package hellcat --test flash_soak
	cargo test --locked --package hellcat --test whole_game_on_board
	cargo test --locked --package hellcat --test sound_soak
	cargo test --locked --package hellcat --test whole_game_from_flash -- --nocapture
	cargo test --locked --package hellcat --test link_soak
	HELLCAT_ROUNDS=10 cargo test --locked --package oracle
	HELLCAT_FUZZ_SECONDS=600 cargo test --locked --package doom-game --test fuzz

lint: toolchain
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings
	$(CLIPPY_FIRMWARE) -p yuzukineko -p small -p qemu-virt -- -D warnings
	$(CLIPPY_FIRMWARE) -p board --features test-kernel -- -D warnings
	$(CLIPPY_FIRMWARE) -p doom -p launcher -p selftest -p examples -p test-app -p music-bench -- -D warnings

bench: all $(WADS)
	$(HELLCAT) bench --table $(ALL_WADS) --peer
	$(HELLCAT) bench --table $(ALL_WADS) --pacing smooth
	$(HELLCAT) bench --table $(ALL_WADS) --pacing sharp
	$(HELLCAT) bench --table $(ALL_WADS) --levels
	$(HELLCAT) bench --table $(ALL_WADS) --waits
	$(HELLCAT) bench --syscalls
	$(HELLCAT) bench --table .cache/wads/doom1.wad --memory 120
	$(HELLCAT) image --board small --feature roomy
	$(HELLCAT) bench --table $(FREEDOOMS) --memory 10 --args -nodeh --image out/small-roomy.bin
	$(HELLCAT) image --bare --app music-bench --output out/music-bench.bin
	$(HELLCAT) run --headless --fresh --image out/music-bench.bin --app music-bench \
		--args '60 /doom1.wad /freedoom1.wad /freedoom2.wad' $(ALL_WADS)

clean:
	cargo clean
	rm -f out/*.bin out/*.elf out/*.uf2 $(HELLCAT)
