/* An app that runs where it lies in a board's image. `hellcat image` sets `_code_start`, `_ram_start` and `_ram_end`.
 *
 *   read-only: header | code | constants | initial data | game data, from a page boundary
 *   RAM:       stack | data | bss | heap ... | a page for grants
 *
 * Nothing is relocated, so vtables and other tables of pointers stay with the constants. */

ENTRY(_start)

SECTIONS {
    . = _code_start + 128;
    /* The first word tells `hellcat` where the game data goes. */
    .text : { LONG(_rom_start) KEEP(*(.start)) *(.text .text.*) }
    .rodata : {
        *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.* .got .got.*)
        . = ALIGN(4);
        _relocations = .;
        _relocations_end = .;
    }
    _initial_data = .;
    /* A TBF ends with one more word. */
    _rom_start = ALIGN(_initial_data + SIZEOF(.data) + 4, 4096);

    .stack _ram_start (NOLOAD) : {
        . += _stack_size;
        . = ALIGN(64);
        _stack_top = .;
    }
    .data : AT(_initial_data) {
        _data = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        _data_end = .;
    }
    .bss (NOLOAD) : AT(ADDR(.bss)) {
        *(.sbss .sbss.* .bss .bss.*)
        . = ALIGN(64);
        _heap_start = .;
    }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

ASSERT(_heap_start + _least_heap + 4096 <= _ram_end, "the app's stack, statics and least heap do not fit in the board's RAM")
