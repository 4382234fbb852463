/* The machine has 64 MiB. Processes get the first 16, where apps built for Tock's own board of this machine
 * expect to be. */
_processes_start = 0x80000000;
_processes_end = 0x81000000;
_image_start = 0x81000000;
_ram_end = 0x84000000;

INCLUDE kernel.ld
