/* The first 16 MiB of PSRAM, which both the F101-S3 and the S4 have. */
_image_start = 0x40000000;
_ram_end = 0x41000000;

INCLUDE kernel.ld
