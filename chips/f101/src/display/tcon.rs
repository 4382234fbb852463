//! The timing controller, which hands the display engine's lines to the DSI host, and the switch
//! board above it.

use kernel::hil::dsi::Timing;
use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};

use crate::Failure;
use crate::StaticRef;
use crate::ccu::{self, Bus, Module};

register_structs! {
    Top {
        (0x00 => pads: ReadWrite<u32, PADS::Register>),
        (0x04 => dsi_source: ReadWrite<u32, DSI_SOURCE::Register>),
        (0x08 => _reserved0),
        (0x0C => clock_source: ReadWrite<u32, CLOCK_SOURCE::Register>),
        (0x10 => _reserved1),
        (0x1C => ports: ReadWrite<u32, PORTS::Register>),
        (0x20 => gates: ReadWrite<u32, GATES::Register>),
        (0x24 => @END),
    },
    Lcd {
        (0x000 => global: ReadWrite<u32, GLOBAL::Register>),
        (0x004 => interrupts: ReadWrite<u32>),
        (0x008 => _line),
        (0x010 => dither: ReadWrite<u32>),
        (0x014 => _reserved0),
        (0x040 => control: ReadWrite<u32, CONTROL::Register>),
        (0x044 => dot_clock: ReadWrite<u32, DOT_CLOCK::Register>),
        (0x048 => size: ReadWrite<u32, PAIR::Register>),
        (0x04C => across: ReadWrite<u32, PAIR::Register>),
        (0x050 => down: ReadWrite<u32, PAIR::Register>),
        (0x054 => syncs: ReadWrite<u32, PAIR::Register>),
        (0x058 => _reserved1),
        (0x060 => interface: ReadWrite<u32, INTERFACE::Register>),
        (0x064 => _reserved2),
        (0x088 => polarity: ReadWrite<u32>),
        (0x08C => tri_state: ReadWrite<u32>),
        (0x090 => io_adjust: ReadWrite<u32>),
        (0x094 => _reserved3),
        (0x0F8 => fifo: ReadWrite<u32, FIFO::Register>),
        (0x0FC => _debug),
        (0x160 => trigger_line: ReadWrite<u32, PAIR::Register>),
        (0x164 => trigger_lines: ReadWrite<u32>),
        (0x168 => trigger_start: ReadWrite<u32, PAIR::Register>),
        (0x16C => _reserved4),
        (0x1F0 => safe_period: ReadWrite<u32, PAIR::Register>),
        (0x1F4 => _reserved5),
        (0x230 => sync_control: ReadWrite<u32, SYNC::Register>),
        (0x234 => _reserved6),
        (0x23C => frame_sync: ReadWrite<u32>),
        (0x240 => @END),
    }
}

register_bitfields![u32,
    PADS [NOT_LCD0 8],
    DSI_SOURCE [NOT_TCON0 0],
    CLOCK_SOURCE [PHY0 4, LCD0_FROM_PHY 0],
    PORTS [
        OUTPUT1 OFFSET(4) NUMBITS(2) [],
        OUTPUT0 OFFSET(0) NUMBITS(2) [],
    ],
    GATES [DSI 16],
    GLOBAL [ENABLE 31, GAMMA 30, PAD_SELECT 1, IO_MAP 0],
    CONTROL [
        ENABLE OFFSET(31) NUMBITS(1) [],
        INTERFACE OFFSET(24) NUMBITS(2) [Dsi = 1],
        SWAP_RED_AND_BLUE OFFSET(23) NUMBITS(1) [],
        COLOUR_ORDER OFFSET(16) NUMBITS(3) [],
        START_DELAY OFFSET(4) NUMBITS(5) [],
        SOURCE OFFSET(0) NUMBITS(3) [Engine = 0, ColourBars = 1],
    ],
    DOT_CLOCK [
        ENABLES OFFSET(28) NUMBITS(4) [],
        DIVIDER OFFSET(0) NUMBITS(7) [],
    ],
    INTERFACE [
        MODE OFFSET(28) NUMBITS(4) [Dsi = 1],
        DA OFFSET(26) NUMBITS(1) [],
        FLUSH OFFSET(16) NUMBITS(1) [],
        TRIGGER_FIFO OFFSET(2) NUMBITS(1) [],
        TRIGGER_MODE OFFSET(0) NUMBITS(1) [],
    ],
    FIFO [SETTING OFFSET(0) NUMBITS(8) []],
    SYNC [SECOND_DSI 8],
    pub(super) PAIR [
        HIGH OFFSET(16) NUMBITS(16) [],
        LOW OFFSET(0) NUMBITS(16) [],
    ],
];

// SAFETY: the TCON's top block is at this address.
const TOP: StaticRef<Top> = unsafe { StaticRef::at(0x0546_0000) };
// SAFETY: the LCD TCON is at this address.
const LCD: StaticRef<Lcd> = unsafe { StaticRef::at(0x0546_1000) };

/// The value of a register that holds two numbers.
pub(super) fn pair(high: u32, low: u32) -> FieldValue<u32, PAIR::Register> {
    PAIR::HIGH.val(high) + PAIR::LOW.val(low)
}

/// Sets everything up, short of sending lines.
pub(super) fn prepare(timing: &Timing) -> Result<(), Failure> {
    const VIDEO_4X: u32 = 1;
    Bus::TCON_TOP.restart();
    Bus::TCON.restart();
    LCD.global.modify(GLOBAL::PAD_SELECT::SET + GLOBAL::IO_MAP::CLEAR + GLOBAL::GAMMA::CLEAR);
    LCD.control.modify(CONTROL::ENABLE::CLEAR);
    LCD.global.modify(GLOBAL::ENABLE::CLEAR);
    LCD.interrupts.set(0);
    LCD.global.modify(GLOBAL::ENABLE::SET);

    // The pixel clock comes from the D-PHY, but this one has to run too.
    ccu::start_video_pll()?;
    Module::Tcon.run(VIDEO_4X, 1);
    set_timing(timing);
    route_to_dsi();
    Ok(())
}

fn set_timing(Timing { pixel_hz, across, down }: &Timing) {
    LCD.dither.set(0);
    LCD.control.modify(
        CONTROL::INTERFACE::Dsi
            + CONTROL::SWAP_RED_AND_BLUE::CLEAR
            + CONTROL::COLOUR_ORDER::CLEAR
            + CONTROL::START_DELAY.val(15)
            + CONTROL::SOURCE::Engine,
    );
    LCD.dot_clock.modify(DOT_CLOCK::ENABLES::CLEAR + DOT_CLOCK::DIVIDER.val(1));
    LCD.size.write(pair(across.active - 1, down.active - 1));
    LCD.across.write(pair(across.total() - 1, across.sync + across.back_porch - 1));
    LCD.down.write(pair(down.total() * 2, down.sync + down.back_porch - 1));
    LCD.syncs.write(pair(across.sync - 1, down.sync - 1));
    LCD.sync_control.modify(SYNC::SECOND_DSI::CLEAR);
    LCD.interface.write(
        INTERFACE::MODE::Dsi
            + INTERFACE::DA::SET
            + INTERFACE::FLUSH::SET
            + INTERFACE::TRIGGER_FIFO::SET
            + INTERFACE::TRIGGER_MODE::SET,
    );
    LCD.fifo.modify(FIFO::SETTING.val(8));
    LCD.trigger_lines.set(down.active - 1);
    LCD.trigger_line.write(pair((across.total() - across.active) / 2, across.active - 1));
    LCD.trigger_start.write(pair(3 * across.total() / 8 - 1, 10));
    for unused in [&LCD.polarity, &LCD.tri_state, &LCD.io_adjust, &LCD.frame_sync] {
        unused.set(0);
    }
    LCD.safe_period.write(pair(15 * (pixel_hz / 1_000_000), 3));
}

fn route_to_dsi() {
    TOP.clock_source.modify(CLOCK_SOURCE::LCD0_FROM_PHY::SET + CLOCK_SOURCE::PHY0::SET);
    TOP.dsi_source.modify(DSI_SOURCE::NOT_TCON0::CLEAR);
    TOP.gates.modify(GATES::DSI::SET);
    // The engine's two outputs swap rather than share a TCON.
    let ports = TOP.ports.extract();
    let second = if ports.read(PORTS::OUTPUT1) == 0 { PORTS::OUTPUT0 } else { PORTS::OUTPUT1 };
    TOP.ports.modify(PORTS::OUTPUT0::CLEAR + PORTS::OUTPUT1.val(ports.read(second)));
}

pub(super) fn start() {
    TOP.pads.modify(PADS::NOT_LCD0::CLEAR);
    LCD.interrupts.set(0);
    LCD.dot_clock.modify(DOT_CLOCK::ENABLES::SET);
    LCD.control.modify(CONTROL::ENABLE::SET);
}

/// Sends the TCON's own colour bars in place of the display engine's picture, or goes back.
pub(super) fn show_colour_bars(on: bool) {
    LCD.control.modify(if on { CONTROL::SOURCE::ColourBars } else { CONTROL::SOURCE::Engine });
}
