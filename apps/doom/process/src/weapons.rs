//! Shows a button for each weapon that the player owns, with its picture from the WAD.

use alloc::vec;

use doom_game::{Control, Game};
use doom_world::Weapon::{self, *};
use embedded_graphics::prelude::Size;
use pad::{Argb4444, Image, Pad};
use wad::{Library, Picture};

use crate::layouts::Action;

/// Each button's weapons, the better first, with the sprite that shows it. The fist and the
/// pistol never lie about, so they are shown in hand.
const SLOTS: [(Control, &[(Weapon, &str)]); 7] = [
    (Control::Weapon1, &[(Chainsaw, "CSAWA0"), (Fist, "PUNGC0")]),
    (Control::Weapon2, &[(Pistol, "PISGA0")]),
    (Control::Weapon3, &[(SuperShotgun, "SGN2A0"), (Shotgun, "SHOTA0")]),
    (Control::Weapon4, &[(Chaingun, "MGUNA0")]),
    (Control::Weapon5, &[(RocketLauncher, "LAUNA0")]),
    (Control::Weapon6, &[(PlasmaGun, "PLASA0")]),
    (Control::Weapon7, &[(Bfg, "BFUGA0")]),
];

#[derive(Default)]
pub struct WeaponButtons {
    /// The sprite on each button.
    shown: [Option<&'static str>; SLOTS.len()],
}

impl WeaponButtons {
    pub fn update(&mut self, pad: &mut Pad<Action>, game: &Game) {
        let Some((world, player)) = game.world().zip(game.player()) else { return };
        for (shown, (control, weapons)) in self.shown.iter_mut().zip(SLOTS) {
            let owned = weapons
                .iter()
                .find(|&&(weapon, _)| player.weapons[weapon as usize] && world.edition.allows(weapon))
                .map(|&(_, sprite)| sprite);
            pad.set_enabled(Action::Control(control), owned.is_some());
            if core::mem::replace(shown, owned) != owned
                && let Some(image) = owned.and_then(|sprite| image_of(game.library(), sprite))
            {
                pad.set_image(Action::Control(control), image);
            }
        }
    }
}

/// `None` leaves the button its number.
fn image_of(library: &Library, sprite: &str) -> Option<Image> {
    let palette = library.palette()?;
    let lump = library.read(library.find(sprite)?).ok()?;
    let picture = Picture::parse(&lump)?;
    let (width, height) =
        (u8::try_from(picture.header.width).ok()?, u8::try_from(picture.header.height).ok()?);

    let mut pixels = vec![Argb4444::CLEAR; usize::from(width) * usize::from(height)];
    for x in 0..width.into() {
        for post in picture.column(x) {
            let column = pixels.chunks_mut(width.into()).skip(post.top.into());
            column
                .zip(post.pixels)
                .for_each(|(row, &index)| row[x] = Argb4444::opaque(palette[usize::from(index)]));
        }
    }
    Some(Image { size: Size::new(width.into(), height.into()), pixels })
}
