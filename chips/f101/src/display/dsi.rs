//! The MIPI DSI host. Its sequencer sends commands in low-power mode, then makes the frame timing.

use kernel::ErrorCode;
use kernel::hil::dsi::Timing;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use super::packet::{self, Kind, header};
use super::tcon::{PAIR, pair};
use crate::StaticRef;
use crate::ccu::{self, Bus, Module};
use crate::wait;

register_structs! {
    Registers {
        (0x000 => enable: ReadWrite<u32>),
        (0x004 => interrupts: ReadWrite<u32>),
        (0x008 => _interrupt_line),
        (0x00C => burst: ReadWrite<u32>),
        (0x010 => control: ReadWrite<u32, CONTROL::Register>),
        (0x014 => video: ReadWrite<u32, VIDEO::Register>),
        (0x018 => vertical_blank: ReadWrite<u32, PAIR::Register>),
        (0x01C => vertical_size: ReadWrite<u32, PAIR::Register>),
        (0x020 => slots: [ReadWrite<u32, SLOT::Register>; 8]),
        (0x040 => loop_choice: ReadWrite<u32>),
        (0x044 => loop_counts: ReadWrite<u32, PAIR::Register>),
        (0x048 => sequence: ReadWrite<u32>),
        (0x04C => jump: ReadWrite<u32, JUMP::Register>),
        (0x050 => _reserved0),
        (0x054 => more_loop_counts: ReadWrite<u32, PAIR::Register>),
        (0x058 => _reserved1),
        (0x060 => transfer_start: ReadWrite<u32>),
        (0x064 => _reserved2),
        (0x078 => transfer_zero: ReadWrite<u32>),
        (0x07C => request: ReadWrite<u32, REQUEST::Register>),
        (0x080 => pixels: ReadWrite<u32, PIXELS::Register>),
        (0x084 => _reserved3),
        (0x090 => pixel_header: ReadWrite<u32>),
        (0x094 => _reserved4),
        (0x098 => crc_presets: [ReadWrite<u32>; 2]),
        (0x0A0 => _reserved5),
        (0x0B0 => sync_packets: [ReadWrite<u32>; 4]),
        (0x0C0 => sync: Blanking),
        (0x0C8 => back_porch: Blanking),
        (0x0D0 => front_porch: Blanking),
        (0x0D8 => _reserved6),
        (0x0E0 => blank_line: Blanking),
        (0x0E8 => frame_padding: Blanking),
        (0x0F0 => _reserved7),
        (0x120 => more_slots: [ReadWrite<u32>; 7]),
        (0x13C => _reserved8),
        (0x140 => more_loop_choice: ReadWrite<u32>),
        (0x144 => _reserved9),
        (0x200 => command: ReadWrite<u32, COMMAND::Register>),
        (0x204 => _reserved10),
        (0x2E0 => line: ReadOnly<u32, LINE::Register>),
        (0x2E4 => _reserved11),
        (0x2F8 => debug_data: ReadWrite<u32>),
        (0x2FC => _reserved12),
        (0x300 => send_buffer: [ReadWrite<u32>; 64]),
        (0x400 => @END),
    },
    Blanking {
        (0 => header: ReadWrite<u32>),
        (4 => checksum_and_fill: ReadWrite<u32, PAIR::Register>),
        (8 => @END),
    }
}

register_bitfields![u32,
    CONTROL [CRC 17, ECC 16, RUNNING 0],
    VIDEO [
        START_DELAY OFFSET(4) NUMBITS(8) [],
        PRECISE_ALIGN OFFSET(2) NUMBITS(1) [],
        FRAME_START OFFSET(1) NUMBITS(1) [],
        VIDEO_MODE OFFSET(0) NUMBITS(1) [],
    ],
    SLOT [CLOCK_LANE 4],
    JUMP [
        TO OFFSET(20) NUMBITS(4) [],
        FROM OFFSET(16) NUMBITS(4) [],
        COUNT OFFSET(0) NUMBITS(16) [],
    ],
    REQUEST [
        MODE OFFSET(28) NUMBITS(1) [],
        DELAY OFFSET(0) NUMBITS(10) [],
    ],
    PIXELS [
        PLUG_DISABLE OFFSET(16) NUMBITS(1) [],
        FORMAT OFFSET(0) NUMBITS(4) [Rgb888 = 8],
    ],
    COMMAND [LAST_BYTE OFFSET(0) NUMBITS(8) []],
    LINE [NUMBER OFFSET(0) NUMBITS(13) []],
];

// SAFETY: the DSI host is at this address.
const HOST: StaticRef<Registers> = unsafe { StaticRef::at(0x0545_0000) };

/// The sequencer's steps, by the slot that holds each.
#[derive(Clone, Copy)]
enum Step {
    Stop = 0,
    ClockOn = 2,
    Data = 3,
    SendCommand = 4,
    ClockOff = 5,
    DataStop = 6,
    Delay = 7,
    End = 15,
}

/// What each slot does: mode, escape entry and packet kind from the top, lanes at the bottom.
const SLOTS: [u32; 8] =
    [0x1F, 0x1000_0001, 0x2000_0010, 0x2000_000F, 0x3010_0001, 0x4000_0010, 0x0F, 0x5000_001F];
/// Slots 8 to 14, which no sequence of ours visits. They get the vendor's values all the same.
const MORE_SLOTS: [u32; 7] = [0x1F, 0x2000_0010, 0x6000_000F, 0x3010_0001, 0x4000_0010, 0x0F, 0x5000_001F];

const BYTES_PER_PIXEL: u32 = 3;
/// A long packet's header and checksum.
const PACKET_OVERHEAD: u32 = 6;
const SYNC_PACKET: u32 = 4;

pub(super) fn start_clock() {
    const PERIPHERAL_1X: u32 = 1;
    Bus::DSI.restart();
    Module::Dsi.run(PERIPHERAL_1X, (ccu::peripheral_2x_hz() / 2).div_ceil(150_000_000));
}

pub(super) fn prepare(timing: &Timing) {
    HOST.interrupts.set(0);
    HOST.transfer_start.set(10);
    HOST.transfer_zero.set(0);
    HOST.control.write(CONTROL::CRC::SET + CONTROL::ECC::SET);
    HOST.video.write(
        VIDEO::START_DELAY.val(1)
            + VIDEO::PRECISE_ALIGN::SET
            + VIDEO::FRAME_START::SET
            + VIDEO::VIDEO_MODE::SET,
    );
    HOST.request.write(REQUEST::MODE::SET + REQUEST::DELAY.val((timing.across.front_porch - 20) * 24 / 32));
    HOST.burst.set(0);
    prepare_sequencer();
    prepare_packets(timing);
    HOST.debug_data.set(0xFF);
    HOST.enable.set(1);
}

fn prepare_sequencer() {
    HOST.slots.iter().zip(SLOTS).for_each(|(slot, value)| slot.set(value));
    HOST.more_slots.iter().zip(MORE_SLOTS).for_each(|(slot, value)| slot.set(value));
    HOST.loop_choice.set(0x3000_0002);
    HOST.more_loop_choice.set(0x0300_0002);
    HOST.loop_counts.write(pair(49, 49));
    HOST.more_loop_counts.write(pair(49, 49));
    HOST.jump.write(
        JUMP::FROM.val(Step::DataStop as u32) + JUMP::TO.val(Step::ClockOff as u32) + JUMP::COUNT.val(1),
    );
}

fn prepare_packets(Timing { across, down, .. }: &Timing) {
    HOST.pixels.write(PIXELS::PLUG_DISABLE::SET + PIXELS::FORMAT::Rgb888);
    HOST.pixel_header.set(header(Kind::Rgb888, BYTES_PER_PIXEL * across.active));
    HOST.crc_presets[0].set(0x0000_FFFF);
    HOST.crc_presets[1].set(0xFFFF_FFFF);
    let syncs =
        [Kind::HorizontalSyncStart, Kind::HorizontalSyncEnd, Kind::VerticalSyncStart, Kind::VerticalSyncEnd];
    HOST.sync_packets.iter().zip(syncs).for_each(|(register, kind)| register.set(header(kind, 0)));
    HOST.vertical_blank.write(pair(down.back_porch, down.sync));
    HOST.vertical_size.write(pair(down.total(), down.active));

    // Each blanking packet fills its period, less its own overhead and that of its neighbour.
    let filling = |pixels, neighbour| BYTES_PER_PIXEL * pixels - PACKET_OVERHEAD - neighbour;
    let blank_line = filling(across.total() - across.sync, SYNC_PACKET);
    HOST.sync.fill(filling(across.sync, SYNC_PACKET));
    HOST.back_porch.fill(filling(across.back_porch, SYNC_PACKET));
    HOST.front_porch.fill(filling(across.front_porch, PACKET_OVERHEAD));
    HOST.blank_line.fill(blank_line);
    HOST.frame_padding.fill(4 - filling(across.total() * down.total(), blank_line) % 4);
}

impl Blanking {
    fn fill(&self, len: u32) {
        self.header.set(header(Kind::Blanking, len));
        self.checksum_and_fill.write(pair(packet::blank_checksum(len).into(), 0));
    }
}

/// Starts the sequencer at [`Step::Stop`]. Each pair is a step and the one that follows it.
fn run(sequence: &[(Step, Step)]) {
    HOST.sequence.set(sequence.iter().map(|&(step, next)| (next as u32) << (4 * step as u32)).sum());
    HOST.control.modify(CONTROL::RUNNING::CLEAR);
    HOST.control.modify(CONTROL::RUNNING::SET);
}

fn finished(limit_us: u32) -> bool {
    wait::until(limit_us, || !HOST.control.is_set(CONTROL::RUNNING))
}

/// Puts the clock lane in high speed, for good.
pub(super) fn start_clock_lane() {
    run(&[(Step::Stop, Step::ClockOn), (Step::ClockOn, Step::End)]);
    HOST.slots[Step::Stop as usize].modify(SLOT::CLOCK_LANE::CLEAR);
    // The vendor goes on after a timeout here, and a dead link fails the first command anyway.
    finished(1_000);
}

/// Sends a display command, which takes some tens of microseconds.
pub(super) fn send(command: &[u8]) -> Result<(), ErrorCode> {
    let packet = packet::command(command).ok_or(ErrorCode::SIZE)?;
    for (register, bytes) in HOST.send_buffer.iter().zip(packet.chunks(4)) {
        register.set(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    }
    HOST.command.modify(COMMAND::LAST_BYTE.val(packet.len() as u32 - 1));
    run(&[(Step::Stop, Step::SendCommand), (Step::SendCommand, Step::End)]);
    finished(5_000).then_some(()).ok_or(ErrorCode::NOACK)
}

pub(super) fn start_video() {
    use Step::*;
    run(&[(Stop, DataStop), (DataStop, Data), (Data, Delay), (Delay, DataStop), (ClockOff, End)]);
}

/// The line being sent, counted from the start of vertical sync.
pub(super) fn line() -> u32 {
    HOST.line.read(LINE::NUMBER)
}
