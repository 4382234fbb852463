//! The stored settings: our own, and those that the vendor's port left in `doom.cfg`.

use alloc::string::String;

use super::is_in_flash;
use super::twin::{Format, TwinFile};
use crate::{Control, Error, Game, Host, Setting, host::File};

const CONFIG_PATH: &str = "/doom.cfg";
const MAX_CONFIG_SIZE: usize = 256 << 10;
/// A joystick button from this number on does not exist, and the original takes it to be held.
const ALWAYS_HELD: i32 = 20;

/// What follows `key_` in the names of the bindings. The others are named as their controls are.
#[rustfmt::skip]
const BINDINGS: [(&str, Control); 26] = {
    use Control::*;
    [
        ("strafeleft", StrafeLeft), ("straferight", StrafeRight), ("speed", Run),
        ("nextweapon", NextWeapon), ("prevweapon", PreviousWeapon),
        ("map_toggle", Map), ("map_zoomin", ZoomIn), ("map_zoomout", ZoomOut), ("map_maxzoom", Overview),
        ("map_follow", Follow), ("map_grid", Grid), ("map_mark", Mark), ("map_clearmark", ClearMarks),
        ("menu_activate", Menu), ("menu_help", Help), ("menu_save", Save), ("menu_load", Load),
        ("menu_volume", Volume), ("menu_qsave", QuickSave), ("menu_qload", QuickLoad), ("menu_endgame", EndGame),
        ("menu_messages", Messages), ("menu_quit", Quit), ("menu_gamma", Gamma),
        ("menu_incscreen", ZoomIn), ("menu_decscreen", ZoomOut),
    ]
};

/// The HID usage of each PC scan code. The keypad stands for the arrows and the keys above them.
#[rustfmt::skip]
const USAGES: [u8; 89] = [
    0x00, 0x29, 0x1e, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27, 0x2d, 0x2e, 0x2a, 0x2b,
    0x14, 0x1a, 0x08, 0x15, 0x17, 0x1c, 0x18, 0x0c, 0x12, 0x13, 0x2f, 0x30, 0x28, 0xe0, 0x04, 0x16,
    0x07, 0x09, 0x0a, 0x0b, 0x0d, 0x0e, 0x0f, 0x33, 0x34, 0x35, 0xe1, 0x31, 0x1d, 0x1b, 0x06, 0x19,
    0x05, 0x11, 0x10, 0x36, 0x37, 0x38, 0xe1, 0x55, 0xe2, 0x2c, 0x39, 0x3a, 0x3b, 0x3c, 0x3d, 0x3e,
    0x3f, 0x40, 0x41, 0x42, 0x43, 0x48, 0x47, 0x4a, 0x52, 0x4b, 0x56, 0x50, 0x5d, 0x4f, 0x57, 0x4d,
    0x51, 0x4e, 0x49, 0x4c, 0x00, 0x00, 0x00, 0x44, 0x45,
];
const FIRST_MODIFIER: u8 = 0xe0;
/// From a modifier on the left to its twin on the right.
const TO_THE_RIGHT: u8 = 4;

fn settings_file() -> TwinFile {
    TwinFile { path: "settings.dat".into(), format: Format { mark: *b"HST1", half_size: 512 } }
}

impl Game {
    /// Our own settings, once there are any, go before those of `doom.cfg`. Its keys always count.
    pub(crate) fn read_settings(&mut self, host: &mut dyn Host) {
        self.outbox.goes_to_flash = self.art.library.file_names().all(|path| is_in_flash(path, host));
        if let Err(error) = self.read_config(host) {
            self.mention(&error, host);
        }
        match settings_file().read(host).map(|stream| stream.map(alloc::vec::Vec::from_iter)) {
            Ok(values) => (Setting::ALL.iter().zip(values.unwrap_or_default()))
                .for_each(|(&setting, value)| self.settings.set(setting, value.into())),
            Err(error) => self.mention(&error, host),
        }
        self.stored_settings = self.settings;
    }

    /// Writes the settings if they have changed, once the player has left the menus.
    pub(crate) fn keep_settings(&mut self, host: &mut dyn Host) {
        if self.settings == self.stored_settings || self.menu.is_open() {
            return;
        }
        self.outbox.is_urgent = true;
        if self.outbox.writes.is_empty() {
            self.stored_settings = self.settings;
            if let Err(error) = settings_file().write(self.settings.0.into(), None, &mut self.outbox) {
                self.mention(&error, host);
            }
        }
    }

    fn read_config(&mut self, host: &mut dyn Host) -> Result<(), Error> {
        let Some(file) = File::find(host, CONFIG_PATH)? else { return Ok(()) };
        let bytes = file.whole(MAX_CONFIG_SIZE).map_err(|problem| Error::in_file(CONFIG_PATH, problem))?;
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            let mut words = line.split_whitespace().map(str::to_ascii_lowercase);
            let (Some(name), Some(value)) = (words.next(), words.next().as_deref().and_then(number)) else {
                continue;
            };
            if let Some(setting) = Setting::named(&name) {
                self.settings.set(setting, value);
            } else if name == "joyb_speed" {
                self.settings.set(Setting::AlwaysRun, (value >= ALWAYS_HELD).into());
            } else if let Some(binding) = name.strip_prefix("key_") {
                self.bind(binding, value);
            }
        }
        // Where a key is bound twice, playing comes first.
        self.keyboard.0.sort_unstable_by_key(|&(usage, control)| (control, usage));
        self.keyboard.0.dedup();
        Ok(())
    }

    fn bind(&mut self, name: &str, scan_code: i32) {
        let control = BINDINGS.iter().find(|binding| binding.0 == name).map(|binding| binding.1);
        if let Some((control, &usage)) = control.or(Control::named(name)).zip(USAGES.get(scan_code as usize))
        {
            self.keyboard.0.push((usage, control));
            self.keyboard.0.extend((usage >= FIRST_MODIFIER).then_some((usage + TO_THE_RIGHT, control)));
        }
    }
}

fn number(text: &str) -> Option<i32> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i32::from_str_radix(digits, 16)).ok()
}
