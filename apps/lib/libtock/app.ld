/* A position-independent app. The kernel puts its TBF on a page boundary, and its RAM from the next free page:
 *
 *   header | code | constants | relocations | initial data || stack | data | bss | heap ... grants
 *
 * The stack is at the bottom, so that an overflow faults. */

ENTRY(_start)

/* For elf2tab: the room for the header, and its mark for position independence. */
tbf_protected_region_size = 128;
_flash_origin = 0x80000000;

SECTIONS {
    . = tbf_protected_region_size;
    .text : { KEEP(*(.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .rela.dyn : ALIGN(4) {
        _relocations = .;
        *(.rela.dyn)
        _relocations_end = .;
    }
    _initial_data = .;

    /* A TBF ends with one more word. */
    .stack ALIGN(_initial_data + SIZEOF(.data) + 4, 4096) (NOLOAD) : {
        _ram_start = .;
        _rom_start = .;
        . += _stack_size;
        . = ALIGN(64);
        _stack_top = .;
    }
    .data : AT(_initial_data) {
        _data = .;
        *(.data.rel.ro .data.rel.ro.* .got .got.* .data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        _data_end = .;
    }
    .bss (NOLOAD) : AT(ADDR(.bss)) {
        *(.sbss .sbss.* .bss .bss.*)
        . = ALIGN(64);
        _heap_start = .;
    }

    /DISCARD/ : { *(.dynamic .dynsym .dynstr .hash .gnu.hash .eh_frame .eh_frame_hdr) }
}
