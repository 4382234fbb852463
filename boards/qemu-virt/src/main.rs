//! Hellcat on QEMU's `virt` machine. `hellcat run --board qemu-virt` starts it with every device below.

#![no_std]
#![no_main]

use board::Board;
use capsules_core::virtual_alarm;
use capsules_files::Files;
use capsules_storage::Slot;
use kernel::dma::Coherent;
use kernel::hil::display::Size;
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::static_init;
use rv32::{Clint, Plic, Rv32};
use virt::disk::Disk;
use virt::gpu::{Gpu, Output};
use virt::input::Input;
use virt::sound::Sound;
use virt::uart::Uart;
use virt::{DeviceType, Devices};

const DEFAULT_APP: &str = "launcher";

/// The same as the YuzukiNeko's, so that the same touches do the same.
const PANEL: Size = Size { width: 1024, height: 768 };

/// The host asks for things by having QEMU put these bits in this word, which is otherwise zero.
const REQUEST: usize = 0x8000_0000;
const TRACE_PICTURES: u32 = 1;
const OWN_CLOCK: u32 = 2;

/// On its own clock QEMU skips from `wfi` to the next alarm, however far, even while the host's disk is working.
struct SmallSteps(&'static dyn Alarm<'static>);

impl AlarmClient for SmallSteps {
    fn alarm(&self) {
        self.0.set_alarm_in_us(250);
    }
}

// The frame buffer, and the devices' queues.
board::heap!(capsules_storage::HEAP_BYTES + (4 << 20));

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: these are the machine's addresses, each is driven here alone, and no process has memory yet.
    let (uart, clint, plic, slots, request) = unsafe {
        (
            &*static_init!(Uart, Uart::new(virt::UART)),
            &*static_init!(Clint, Clint::new(virt::CLINT, virt::TIMER_HZ)),
            &*static_init!(Plic, Plic::new(virt::PLIC, virt::INTERRUPTS)),
            virt::virtio_slots(),
            core::ptr::with_exposed_provenance::<u32>(REQUEST).read_volatile(),
        )
    };
    let board = Board::new(uart, clint, &Coherent, DEFAULT_APP);
    if request & OWN_CLOCK != 0 {
        let steps = &*static_init!(SmallSteps, SmallSteps(virtual_alarm!(board.alarms)));
        steps.0.set_alarm_client(steps);
        steps.alarm();
    }
    let output = match request {
        0 => Output::Shown,
        _ if request & TRACE_PICTURES != 0 => Output::Traced,
        _ => Output::Hidden,
    };
    let mut devices = Devices::default();
    let mut attach = |interrupt, device| {
        devices.attach(interrupt, device);
        plic.enable(interrupt);
    };
    attach(virt::UART_INTERRUPT, uart);

    let input = &*static_init!(Input, Input::new(PANEL));
    for (interrupt, kind, transport) in slots {
        match kind {
            DeviceType::GPU => {
                let alarm = virtual_alarm!(board.alarms);
                let gpu = &*static_init!(Gpu, Gpu::new(transport, PANEL, alarm, output));
                alarm.set_alarm_client(gpu);
                board.screen(board.display(gpu, u8::MAX));
            }
            DeviceType::Sound => {
                let sound = &*static_init!(Sound, Sound::new(transport));
                board.audio(sound, u8::MAX);
                attach(interrupt, sound);
            }
            DeviceType::Input => {
                input.add(transport);
                attach(interrupt, input);
            }
            DeviceType::Block => {
                let disk = &*static_init!(Disk, Disk::new(transport));
                let files =
                    &*static_init!(Files, Files::new(board.kernel.create_grant(capsules_files::DRIVER)));
                capsules_storage::serve_card(
                    files,
                    Slot { device: disk, alarm: virtual_alarm!(board.alarms) },
                );
                board.kernel.add_driver(capsules_files::DRIVER, files);
                attach(interrupt, disk);
            }
            _ => {}
        }
    }
    board.touch(input);
    board.keyboard(input);
    board.run("QEMU virt", &Rv32::new(clint, plic, &devices))
}
