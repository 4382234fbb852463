/* The kernel, loaded whole into RAM. A board's layout.ld sets `_image_start` and `_ram_end`, and includes this.
 *
 *   code | constants | data | apps | command line | processes ... | guard | stack | bss
 *
 * The stack and the bss are at the end of RAM, so that they take no room in the image. */

ENTRY(_start)

PROVIDE(_stack_size = 64K);
/* A power of two, and more than the largest stack frame, which could otherwise step over it. */
PROVIDE(_guard_size = 32K);

SECTIONS {
    . = _image_start;
    .text : { KEEP(*(.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : {
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        _apps_start = .;
    }

    . = (_ram_end - SIZEOF(.bss) - _stack_size - _guard_size) & ~(_guard_size - 1);
    .stack (NOLOAD) : {
        _stack_guard = .;
        . += _guard_size;
        _stack_bottom = .;
        . += _stack_size;
        _stack_top = .;
    }
    .bss (NOLOAD) : {
        _bss_start = .;
        *(.sbss .sbss.* .bss .bss.*)
        . = ALIGN(64);
        _bss_end = .;
    }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

/* The data is loaded where it is used, and nothing is locked against writes. */
_initial_data = _image_start;
_data = _image_start;
_data_end = _image_start;
_read_only_start = _image_start;
_read_only_end = _image_start;

/* Processes get this range, less the image where that is inside it. */
PROVIDE(_processes_start = _image_start);
PROVIDE(_processes_end = _stack_guard);
