//! Fingers and keys, from the Linux input events of virtio's multitouch, tablet and keyboard devices.

use alloc::vec::Vec;
use core::cell::RefCell;

use kernel::cells::OptionalCell;
use kernel::hil::display::Size;
use kernel::hil::keys::{KeyClient, Keyboard};
use kernel::hil::touch::{Finger, MAX_FINGERS, MultiTouch, TouchClient};
use virtio_drivers::device::input::{InputEvent, VirtIOInput};

use crate::hal::Hal;
use crate::{Device, Transport};

const SYNC: u16 = 0;
const KEY: u16 = 1;
const ABSOLUTE: u16 = 3;

const LEFT_BUTTON: u16 = 0x110;
const POINTER_X: u16 = 0;
const POINTER_Y: u16 = 1;
const SLOT: u16 = 0x2F;
const SLOT_X: u16 = 0x35;
const SLOT_Y: u16 = 0x36;
const TRACKING_ID: u16 = 0x39;

const LIFTED: u32 = u32::MAX;
const AXIS_RANGE: u32 = 0x8000;

/// The mouse is one more finger.
const POINTER: usize = 10;

/// Linux's key code for each USB HID usage from `FIRST_USAGE` on, and for the modifiers.
const FIRST_USAGE: u8 = 4;
const KEY_CODES: [u8; 96] = [
    30, 48, 46, 32, 18, 33, 34, 35, 23, 36, 37, 38, 50, 49, 24, 25, 16, 19, 31, 20, 22, 47, 17, 45, 21, 44,
    2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 28, 1, 14, 15, 57, 12, 13, 26, 27, 43, 43, 39, 40, 41, 51, 52, 53, 58,
    59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 87, 88, 99, 70, 119, 110, 102, 104, 111, 107, 109, 106, 105, 108,
    103, 69, 98, 55, 74, 78, 96, 79, 80, 81, 75, 76, 77, 71, 72, 73, 82, 83,
];
const FIRST_MODIFIER: u8 = 0xE0;
const MODIFIER_CODES: [u8; 8] = [29, 42, 56, 125, 97, 54, 100, 126];

#[derive(Clone, Copy, Default)]
struct Contact {
    down: bool,
    x: u16,
    y: u16,
}

#[derive(Default)]
struct Contacts {
    slots: [Contact; POINTER + 1],
    current: usize,
}

pub struct Input<'a> {
    devices: RefCell<Vec<VirtIOInput<Hal, Transport>>>,
    panel: Size,
    contacts: RefCell<Contacts>,
    touch: OptionalCell<&'a dyn TouchClient>,
    keys: OptionalCell<&'a dyn KeyClient>,
}

impl Input<'_> {
    pub fn new(panel: Size) -> Self {
        let (devices, contacts) = Default::default();
        Self { devices, panel, contacts, touch: OptionalCell::empty(), keys: OptionalCell::empty() }
    }

    /// # Panics
    /// If the device refuses.
    pub fn add(&self, transport: Transport) {
        self.devices.borrow_mut().push(VirtIOInput::new(transport).expect("virtio-input"));
    }

    fn take(&self, InputEvent { event_type, code, value }: InputEvent) {
        let Contacts { slots, current } = &mut *self.contacts.borrow_mut();
        let scale = |len: u16| (value.min(AXIS_RANGE - 1) * u32::from(len) / AXIS_RANGE) as u16;
        match (event_type, code) {
            (ABSOLUTE, SLOT) => *current = (value as usize).min(POINTER),
            (ABSOLUTE, TRACKING_ID) => slots[*current].down = value != LIFTED,
            (ABSOLUTE, SLOT_X) => slots[*current].x = scale(self.panel.width),
            (ABSOLUTE, SLOT_Y) => slots[*current].y = scale(self.panel.height),
            (ABSOLUTE, POINTER_X) => slots[POINTER].x = scale(self.panel.width),
            (ABSOLUTE, POINTER_Y) => slots[POINTER].y = scale(self.panel.height),
            (KEY, LEFT_BUTTON) => slots[POINTER].down = value != 0,
            (KEY, _) => _ = usage(code).zip(self.keys.get()).map(|(usage, keys)| keys.key(usage, value != 0)),
            (SYNC, _) => {
                let down = (0..).zip(slots).filter(|(_, contact)| contact.down).take(MAX_FINGERS);
                let fingers: heapless::Vec<_, MAX_FINGERS> =
                    down.map(|(id, &mut Contact { x, y, .. })| Finger { id, x, y }).collect();
                self.touch.map(|touch| touch.touched(&fingers));
            }
            _ => {}
        }
    }
}

fn usage(code: u16) -> Option<u8> {
    let mut known = (FIRST_USAGE..).zip(KEY_CODES).chain((FIRST_MODIFIER..).zip(MODIFIER_CODES));
    known.find(|&(_, known)| u16::from(known) == code).map(|(usage, _)| usage)
}

impl Device for Input<'_> {
    fn handle_interrupt(&self) {
        for device in self.devices.borrow_mut().iter_mut() {
            device.ack_interrupt();
            while let Some(event) = device.pop_pending_event() {
                self.take(event);
            }
        }
    }
}

impl<'a> MultiTouch<'a> for Input<'a> {
    fn set_client(&self, client: &'a dyn TouchClient) {
        self.touch.set(client);
    }
}

impl<'a> Keyboard<'a> for Input<'a> {
    fn set_client(&self, client: &'a dyn KeyClient) {
        self.keys.set(client);
    }
}
