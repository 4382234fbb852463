/* The host zeroes all of PSRAM before it starts the peer. */
SECTIONS {
    . = 0x40000000;
    .text : { KEEP(*(.text.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : { *(.data .data.* .sdata .sdata.*) }
    .tdata : { __thread_data = .; *(.tdata .tdata.* .tbss .tbss.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
    __heap_start = ALIGN(64);
    __heap_end = 0x40F00000;
    __stack_top = 0x41000000;
    /DISCARD/ : { *(.eh_frame) }
}
