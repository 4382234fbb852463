/* The first 16 MiB of PSRAM, cut up as on a small chip. PMP keeps the kernel too from writing below the stack.
 *
 *   read-only: code | constants | initial data | app | its game data | command line ...
 *   no access: guard
 *   264 KiB:   stack | data | bss | the process's stack, data, bss and heap | grants
 */

ENTRY(_start)

_image_start = 0x40000000;
_ram_end = 0x41000000;
PROVIDE(_ram_size = 264K);
_ram_start = _ram_end - _ram_size;
_kernel_ram_size = 16K;
/* The stack gets what the statics leave of that. The test `small` measures its peak. */
_least_stack_size = 2368;

_stack_guard = _ram_start - 8K;
_read_only_start = _image_start;
_read_only_end = _stack_guard;
_processes_start = _ram_start + _kernel_ram_size;
_processes_end = _ram_end;

SECTIONS {
    . = _image_start;
    .text : { KEEP(*(.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) . = ALIGN(4); }
    _initial_data = .;

    .stack _ram_start (NOLOAD) : {
        _stack_bottom = .;
        . += (_kernel_ram_size - SIZEOF(.data) - SIZEOF(.bss)) & ~63;
        _stack_top = .;
    }
    .data : AT(_initial_data) {
        _data = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(64);
        _data_end = .;
    }
    .bss (NOLOAD) : AT(ADDR(.bss)) {
        _bss_start = .;
        *(.sbss .sbss.* .bss .bss.*)
        . = ALIGN(64);
        _bss_end = .;
    }

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

/* The app is linked for this address, so a coarse step spares most relinking. */
_apps_start = ALIGN(_initial_data + SIZEOF(.data), 16K);

ASSERT(_bss_end <= _processes_start && SIZEOF(.stack) >= _least_stack_size, "the kernel needs more RAM than its share")
