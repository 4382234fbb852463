//! The D-PHY: four data lanes, a continuous clock lane, and the PLL that makes the pixel clock.

use kernel::hil::dsi::Timing;
use tock_registers::interfaces::{ReadWriteable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{self, Bus, Module};
use crate::{system, wait};

register_structs! {
    Registers {
        (0x000 => control: ReadWrite<u32, CONTROL::Register>),
        (0x004 => transmit: ReadWrite<u32, TRANSMIT::Register>),
        (0x008 => _reserved0),
        (0x010 => timings: [ReadWrite<u32>; 5]),
        (0x024 => _reserved1),
        (0x04C => drive: ReadWrite<u32, DRIVE::Register>),
        (0x050 => termination: ReadWrite<u32, TERMINATION::Register>),
        (0x054 => clocks: ReadWrite<u32, CLOCKS::Register>),
        (0x058 => power: ReadWrite<u32, POWER::Register>),
        (0x05C => trims: ReadWrite<u32>),
        (0x060 => _reserved2),
        (0x104 => pll: ReadWrite<u32, PLL::Register>),
        (0x108 => pll_outputs: ReadWrite<u32, PLL_OUTPUTS::Register>),
        (0x10C => spreading: ReadWrite<u32>),
        (0x110 => combo: ReadWrite<u32, COMBO::Register>),
        (0x114 => _reserved3),
        (0x118 => delays: ReadWrite<u32, DELAYS::Register>),
        (0x11C => @END),
    }
}

register_bitfields![u32,
    CONTROL [
        LANES OFFSET(4) NUMBITS(2) [Four = 3],
        ENABLE OFFSET(0) NUMBITS(1) [],
    ],
    TRANSMIT [CONTINUOUS_CLOCK 28],
    DRIVE [
        LOW_POWER_HIGH OFFSET(4) NUMBITS(3) [],
        LOW_POWER_LOW OFFSET(0) NUMBITS(3) [],
    ],
    TERMINATION [MODE 31],
    CLOCKS [
        SERIALISERS OFFSET(24) NUMBITS(4) [],
        CLOCK OFFSET(4) NUMBITS(1) [],
        BIAS OFFSET(1) NUMBITS(1) [],
    ],
    POWER [
        TERMINATIONS OFFSET(27) NUMBITS(5) [],
        DIVIDER OFFSET(26) NUMBITS(1) [],
        CLOCK_LDO OFFSET(25) NUMBITS(1) [],
        DATA_LDO OFFSET(24) NUMBITS(1) [],
        RECEIVE_LDO OFFSET(18) NUMBITS(1) [],
    ],
    PLL [
        LOAD OFFSET(31) NUMBITS(1) [],
        PIXEL_DIVIDER0 OFFSET(28) NUMBITS(2) [],
        PIXEL_DIVIDER1 OFFSET(24) NUMBITS(4) [],
        LDO OFFSET(22) NUMBITS(1) [],
        LEVEL_SHIFTER OFFSET(21) NUMBITS(1) [],
        ENABLE OFFSET(20) NUMBITS(1) [],
        N OFFSET(8) NUMBITS(8) [],
        LANE_DIVIDER OFFSET(0) NUMBITS(4) [],
    ],
    PLL_OUTPUTS [
        GATES OFFSET(21) NUMBITS(2) [],
        LOCK_DETECT OFFSET(12) NUMBITS(1) [],
    ],
    COMBO [MIPI 3, LDO 1, CHARGE_PUMP 0],
    DELAYS [STOP OFFSET(0) NUMBITS(8) []],
];

// SAFETY: the D-PHY is at this address.
const PHY: StaticRef<Registers> = unsafe { StaticRef::at(0x0545_1000) };

/// The vendor's lengths of the states around a high-speed burst, for data and clock lanes.
const TIMINGS: [u32; 5] = [0x0406_000E, 0x0A03_3207, 0x0000_0A1E, 0x0000_0003, 0x0000_0303];
/// MIPI on, the vendor's bias and level trims, and resistor calibration.
const TRIMS: u32 = 0x8431_3480;

/// The PLL runs at 24 times the pixel clock. A lane, with 6 bits a pixel, runs at a quarter of that.
const PIXEL_DIVIDERS: (u32, u32) = (3, 8);
const LANE_DIVIDER: u32 = 4;

pub(super) fn start_clock() {
    const VIDEO_4X: u32 = 0;
    Bus::DPHY.open();
    Module::Dphy.run(VIDEO_4X, ccu::VIDEO_4X_HZ / 324_000_000);
    system::trim_pads();
}

pub(super) fn start(timing: &Timing) {
    PHY.control.modify(CONTROL::ENABLE::CLEAR + CONTROL::LANES::Four);
    PHY.transmit.modify(TRANSMIT::CONTINUOUS_CLOCK::SET);
    for (register, value) in PHY.timings.iter().zip(TIMINGS) {
        register.set(value);
    }
    PHY.trims.set(TRIMS);
    PHY.clocks.modify(CLOCKS::CLOCK::SET + CLOCKS::BIAS::SET);
    PHY.power.modify(POWER::CLOCK_LDO::SET + POWER::DATA_LDO::SET + POWER::RECEIVE_LDO::SET);
    PHY.drive.modify(DRIVE::LOW_POWER_HIGH::SET + DRIVE::LOW_POWER_LOW::SET);
    PHY.combo.modify(COMBO::CHARGE_PUMP::SET);
    start_pll(timing.pixel_hz);
    PHY.combo.modify(COMBO::MIPI::SET + COMBO::LDO::SET);
    PHY.delays.modify(DELAYS::STOP.val(20));
    wait::delay(1);
    PHY.power.modify(POWER::TERMINATIONS::SET + POWER::DIVIDER::SET);
    PHY.termination.modify(TERMINATION::MODE::SET);
    PHY.clocks.modify(CLOCKS::SERIALISERS::SET);
    PHY.control.modify(CONTROL::ENABLE::SET);
}

fn start_pll(pixel_hz: u32) {
    let (first, second) = PIXEL_DIVIDERS;
    PHY.pll_outputs.modify(PLL_OUTPUTS::GATES::SET);
    PHY.spreading.set(0);
    // Written whole, as Linux does, so that nothing depends on an unknown reset value.
    PHY.pll.write(
        PLL::N.val(pixel_hz * first * second / ccu::CRYSTAL_HZ)
            + PLL::PIXEL_DIVIDER0.val(first - 1)
            + PLL::PIXEL_DIVIDER1.val(second - 1)
            + PLL::LANE_DIVIDER.val(LANE_DIVIDER - 1)
            + PLL::LDO::SET
            + PLL::LEVEL_SHIFTER::SET
            + PLL::ENABLE::SET,
    );
    PHY.pll_outputs.modify(PLL_OUTPUTS::LOCK_DETECT::SET);
    PHY.pll.modify(PLL::LOAD::SET);
    wait::delay(20);
}
