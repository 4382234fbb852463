//! What all boards share, so that a board is only wiring: make a [`Board`], give it each device, and run it.
//!
//! This crate also has the linker script and the panic handler.

#![no_std]

pub mod heap;
mod memory;

use core::cell::Cell;
use core::panic::PanicInfo;

use capsules_core::alarm::{self, AlarmDriver};
use capsules_core::button::{self, Button, Buttons};
use capsules_core::console::{self, Console};
use capsules_core::gpio::{self, AppPin, Gpio};
use capsules_core::heartbeat::Heartbeat;
use capsules_core::i2c_master::{self, I2CMasterDriver};
use capsules_core::launch::{self, Launch};
use capsules_core::low_level_debug::{self, LowLevelDebug};
use capsules_core::process_console::ProcessConsole;
use capsules_core::serial::{self, Serial};
use capsules_core::supervisor::Supervisor;
use capsules_core::system::{self, System};
use capsules_core::terminal::Terminal;
use capsules_core::virtual_alarm::MuxAlarm;
use capsules_core::virtual_i2c::MuxI2C;
use capsules_core::{virtual_alarm, virtual_i2c};
use capsules_media::audio::{self, Audio};
use capsules_media::close_gesture::CloseGesture;
use capsules_media::display::{self, DisplayDriver};
use capsules_media::keys::{self, Keys};
use capsules_media::redraw::{self, Redraw};
use capsules_media::screen::{self, Screen};
use capsules_media::tmp102::{self, Tmp102};
use capsules_media::touch::{self, Touch};
use heapless::Deque;
use heapless::deque::DequeView;
use kernel::dma::Cache;
use kernel::hil::audio::AudioRing;
use kernel::hil::display::{Beam, Display, Size};
use kernel::hil::i2c::{I2CDevice, I2CMaster};
use kernel::hil::keys::Keyboard;
use kernel::hil::time::Alarm;
use kernel::hil::touch::MultiTouch;
use kernel::hil::uart::{Connector, Uart};
use kernel::hil::watchdog::WatchDog;
use kernel::platform::InterruptService;
use kernel::process::Process;
use kernel::{Kernel, debug, static_buf, static_init};
use rv32::Rv32;

const MAX_PROCESSES: usize = 6;
const CONSOLE_BYTES: usize = 4096;
const I2C_BUFFER: usize = 256;

/// The memory that a board chooses the size of.
pub struct Tables {
    pub processes: &'static mut [Process],
    /// For text that waits for the UART: 768 bytes or more.
    pub console: &'static mut DequeView<u8>,
}

/// Each method may be called once.
pub struct Board {
    pub kernel: &'static Kernel,
    /// Take an alarm from it with `capsules_core::virtual_alarm!`.
    pub alarms: &'static MuxAlarm<'static>,
    cache: &'static dyn Cache,
    terminal: &'static Terminal<'static>,
    supervisor: &'static Supervisor<'static>,
    keys: &'static Keys,
    panel: Cell<Size>,
}

impl Board {
    /// The kernel, with the alarm, the console, low-level debug, keys, launching and the process console.
    ///
    /// `default_app` starts when the image's command line is empty, and is the one app that may start others.
    /// Make this before the other drivers, so that their messages and panics are printed.
    pub fn new(
        uart: &'static dyn Uart<'static>,
        timer: &'static dyn Alarm<'static>,
        cache: &'static dyn Cache,
        default_app: &'static str,
    ) -> Self {
        let tables = Tables {
            processes: static_init!([Process; MAX_PROCESSES], Default::default()),
            console: static_init!(Deque<u8, CONSOLE_BYTES>, Deque::new()),
        };
        let board = Self::minimal(uart, timer, cache, tables, Some(default_app));
        let kernel = board.kernel;
        kernel
            .add_driver(low_level_debug::DRIVER, static_init!(LowLevelDebug, LowLevelDebug(board.terminal)));
        kernel.add_driver(launch::DRIVER, static_init!(Launch, Launch::new(kernel, default_app)));
        board
    }

    /// In place of [`new`](Self::new), for little memory: without low-level debug and launching. With no
    /// `default_app` named, it is the image's first.
    pub fn minimal(
        uart: &'static dyn Uart<'static>,
        timer: &'static dyn Alarm<'static>,
        cache: &'static dyn Cache,
        tables: Tables,
        default_app: Option<&'static str>,
    ) -> Self {
        let Tables { processes, console: queue } = tables;
        let terminal = &*static_init!(Terminal, Terminal::new(uart, queue));
        uart.set_client(terminal);
        debug::set_writer(Some(terminal));

        // SAFETY: `static_init!` has just made sure that this runs once.
        let (image, memory) = unsafe { memory::take() };
        let kernel = &*static_init!(Kernel, Kernel::new(processes, memory, image, cache));
        let default_app = default_app.or_else(|| Some(image.apps().next()?.0)).unwrap_or_default();
        let supervisor = &*static_init!(Supervisor, Supervisor::new(kernel, default_app));
        kernel.set_supervisor(supervisor);

        let console = &*static_init!(Console, Console::new(terminal, kernel.create_grant(console::DRIVER)));
        terminal.set_terminal_client(console);
        console.set_process_console(static_init!(
            ProcessConsole,
            ProcessConsole::new(kernel, supervisor, terminal)
        ));
        kernel.add_driver(console::DRIVER, console);

        let alarms = &*static_init!(MuxAlarm, MuxAlarm::new(timer));
        timer.set_alarm_client(alarms);
        let alarm = virtual_alarm!(alarms);
        let driver = &*static_init!(AlarmDriver, AlarmDriver::new(alarm, kernel.create_grant(alarm::DRIVER)));
        alarm.set_alarm_client(driver);
        kernel.add_driver(alarm::DRIVER, driver);

        let keys = &*static_init!(Keys, Keys(kernel.create_grant(keys::DRIVER)));
        terminal.set_client(keys);
        kernel.add_driver(keys::DRIVER, keys);

        Self { kernel, alarms, cache, terminal, supervisor, keys, panel: Cell::default() }
    }

    /// The display driver, and the kernel's notices. `backlight` is the level that it starts at.
    pub fn display(
        &self,
        device: &'static dyn Display<'static>,
        backlight: u8,
    ) -> &'static DisplayDriver<'static> {
        let grant = self.kernel.create_grant(display::DRIVER);
        let driver = &*static_init!(DisplayDriver, DisplayDriver::new(device, backlight, grant));
        device.set_client(driver);
        self.kernel.add_driver(display::DRIVER, driver);
        self.supervisor.set_notice(driver);
        self.panel.set(device.size());
        driver
    }

    /// Lets an app draw on the picture that is being shown.
    pub fn redraw(&self, driver: &'static DisplayDriver<'static>, beam: &'static dyn Beam) {
        let alarm = virtual_alarm!(self.alarms);
        let redraw = &*static_init!(Redraw, Redraw::new(driver, beam, self.cache, alarm));
        alarm.set_alarm_client(redraw);
        self.kernel.add_driver(redraw::DRIVER, redraw);
    }

    /// Tock's screen driver.
    pub fn screen(&self, driver: &'static DisplayDriver<'static>) {
        let (pause, grant) = (virtual_alarm!(self.alarms), self.kernel.create_grant(screen::DRIVER));
        let screen = &*static_init!(Screen, Screen::new(driver, pause, grant));
        pause.set_alarm_client(screen);
        self.kernel.add_driver(screen::DRIVER, screen);
    }

    /// `volume` is what each app starts with.
    pub fn audio(&self, device: &'static dyn AudioRing<'static>, volume: u8) {
        let driver =
            &*static_init!(Audio, Audio::new(device, volume, self.kernel.create_grant(audio::DRIVER)));
        device.set_client(driver);
        self.kernel.add_driver(audio::DRIVER, driver);
    }

    /// The touch driver, and the gesture that closes an app. Call it after [`display`](Self::display).
    pub fn touch(&self, device: &'static dyn MultiTouch<'static>) {
        let driver = &*static_init!(Touch, Touch::new(self.kernel.create_grant(touch::DRIVER)));
        let alarm = virtual_alarm!(self.alarms);
        let gesture =
            &*static_init!(CloseGesture, CloseGesture::new(self.kernel, alarm, self.panel.get(), driver));
        alarm.set_alarm_client(gesture);
        device.set_client(gesture);
        self.kernel.add_driver(touch::DRIVER, driver);
    }

    /// One more source of keys, beside the console. This one may be called again.
    pub fn keyboard(&self, device: &dyn Keyboard<'static>) {
        device.set_client(self.keys);
    }

    pub fn buttons(&self, buttons: &'static [Button<'static>]) {
        let driver =
            static_init!(Buttons, Buttons::new(buttons, self.kernel.create_grant(button::DRIVER))).setup();
        self.keyboard(driver);
        self.kernel.add_driver(button::DRIVER, driver);
    }

    /// Gives these pins to apps.
    pub fn gpio(&self, pins: &'static [AppPin<'static>]) {
        let driver = static_init!(Gpio, Gpio::new(pins, self.kernel.create_grant(gpio::DRIVER))).setup();
        self.kernel.add_driver(gpio::DRIVER, driver);
    }

    /// Gives this UART to the app that opens it.
    pub fn serial(&self, uart: &'static dyn Uart<'static>, connector: &'static dyn Connector) {
        let driver =
            &*static_init!(Serial, Serial::new(uart, connector, self.kernel.create_grant(serial::DRIVER)));
        uart.set_client(driver);
        self.kernel.add_driver(serial::DRIVER, driver);
    }

    /// Gives apps a share of this bus, but for the `reserved` addresses.
    pub fn i2c(&self, bus: &'static MuxI2C<'static>, reserved: &'static [u8]) {
        let (share, grant) = (virtual_i2c!(bus, 0), self.kernel.create_grant(i2c_master::DRIVER));
        let driver = &*static_init!(
            I2CMasterDriver,
            I2CMasterDriver::new(share, reserved, static_buf!(I2C_BUFFER), grant)
        );
        share.set_master_client(driver);
        self.kernel.add_driver(i2c_master::DRIVER, driver);
    }

    /// The temperature driver, for a TMP102 that may be on this bus.
    pub fn thermometer(&self, bus: &'static MuxI2C<'static>) {
        let (part, grant) = (virtual_i2c!(bus, tmp102::ADDRESS), self.kernel.create_grant(tmp102::DRIVER));
        let driver = &*static_init!(Tmp102, Tmp102::new(part, static_buf!(tmp102::BUFFER_LEN), grant));
        I2CDevice::set_client(part, driver);
        self.kernel.add_driver(tmp102::DRIVER, driver);
    }

    /// Starts the watchdog, and keeps it quiet while the main loop runs.
    pub fn watchdog(&self, device: &'static dyn WatchDog) {
        static_init!(Heartbeat, Heartbeat::new(device, virtual_alarm!(self.alarms))).start();
    }

    /// Starts the app that the image's command line names, and runs the kernel. A test kernel runs its tests.
    pub fn run(&self, name: &str, chip: &Rv32<impl InterruptService>) -> ! {
        let (kernel, features) = (self.kernel, chip.features());
        let driver =
            static_init!(System, System::new(kernel.create_grant(system::DRIVER), features.cache_block_zero));
        kernel.add_driver(system::DRIVER, driver);
        debug!(
            "Hellcat {} on {name}: {} KiB for apps, {} PMP entries, cbo.zero {}",
            env!("CARGO_PKG_VERSION"),
            kernel.free_memory() / 1024,
            features.pmp_entries,
            if features.cache_block_zero { "works" } else { "traps" },
        );
        let timer = virtual_alarm!(self.alarms);
        #[cfg(feature = "test-kernel")]
        kernel_tests::run(kernel, chip, [timer, virtual_alarm!(self.alarms), virtual_alarm!(self.alarms)]);
        #[cfg(not(feature = "test-kernel"))]
        self.supervisor.start(kernel.image().command_line());
        kernel.kernel_loop(chip, timer)
    }
}

/// Says why, and sleeps until the watchdog resets the chip.
#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    debug::flush();
    match info.location() {
        Some(location) => debug!("\nkernel panic at {location}: {}", info.message()),
        None => debug!("\nkernel panic: {}", info.message()),
    }
    debug::flush();
    rv32::halt()
}
