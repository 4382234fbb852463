//! DeHackEd and BEX.

use doom_game::Control::*;
use doom_world::*;

use crate::support::*;

const PATCH: &str = "Patch File for DeHackEd v3.0
# A comment
Doom version = 19

Thing 12 (Imp)
Hit points = 7
Bits = SOLID+SHOOTABLE | 262144
Alert sound = 1

Frame 10
Duration = 3
Sprite subnumber = 32769
Unknown 1 = 5

Pointer 0 (Frame 1)
Codep Frame = 176

Ammo 0 (Bullets)
Max ammo = 77

Weapon 1 (Pistol)
Ammo type = 5

Misc 0
Initial Health = 150
Monsters Infight = 221

Text 4 4
TROOSARG
Text 6 6
runninstalks
Sound 3
Value = 4

[CODEPTR]
FRAME 2 = A_Explode

[PARS]
par 1 2 34 # seconds
";

fn patched(text: &str) -> Console {
    Console::boot(with(card(FREEDOOM_2), "/mod.deh", text.as_bytes()), "-nodeh /mod.deh -warp 1")
}

#[test]
fn every_section_is_applied_however_the_file_was_saved() {
    for text in [
        PATCH.into(),
        format!("\u{feff}{}", PATCH.replace('\n', "\r\n")),
        PATCH.to_uppercase(),
        PATCH.to_lowercase(),
    ] {
        let console = patched(&text);
        let (rules, state) = (&console.world().definitions, |number: u16| StateId::numbered(number).unwrap());
        let imp = rules.kind(Kind::Imp);
        assert_eq!(
            (imp.health, imp.flags, imp.sight_sound),
            (7, Flags::SOLID | Flags::SHOOTABLE | Flags::SHADOW, Some(Effect::Pistol))
        );
        assert_eq!((rules.state(state(10)).tics, rules.state(state(10)).frame), (3, Frame::new(1, true)));
        assert_eq!(rules.weapon_offsets, [(state(10), Point::new(Fixed::from_int(5), Fixed::ZERO))]);
        assert_eq!(rules.state(state(1)).action, Some(Action::Thing(ThingAction::Chase)));
        assert_eq!(rules.state(state(2)).action, Some(Action::Thing(ThingAction::Explode)));
        assert_eq!((console.player().health, console.player().ammo_limits[Ammo::Bullets]), (150, 77));
        assert!(rules.infighting && rules.weapons[Weapon::Pistol].ammo.is_none());
        assert_eq!(
            (rules.sprite_name(Sprite::TROO), &rules.pars[..]),
            (&b"SARG"[..], &[(Level { episode: 1, map: 2 }, 34)][..])
        );
        let stalks = console.game.library().find("D_STALKS");
        assert!(console.events.contains(&doom_game::Event::Music { lump: stalks, looping: true }));
        let warnings: Vec<String> =
            console.card.console.iter().skip(1).map(|line| line.to_lowercase()).collect();
        assert_eq!(warnings, ["warning: /mod.deh: not supported: sound 3"]);
    }
}

#[test]
fn a_cheat_gets_another_code() {
    let mut console = patched("Cheat 0\nLevel Warp = GoTo");
    console.cheat("goto12");
    assert_eq!(console.level(), "MAP12");
}

fn map_picture(mut console: Console) -> Vec<u16> {
    console.press(&[Map]);
    console.picture()
}

#[test]
fn a_level_is_renamed_in_either_form() {
    let old_form = map_picture(patched("Text 17 9\nlevel 1: entrywayThe porch"));
    assert!(old_form == map_picture(patched("[STRINGS]\nHUSTR_1 = The \\\n   porch")));
    assert!(old_form != map_picture(patched("[STRINGS]")));
}

#[test]
fn freedoom_shows_its_own_level_names_and_messages() {
    let own = String::from_utf8(lump(&mut lumps_of(FREEDOOM_2), "DEHACKED").clone()).unwrap();
    let line = |key: &str| own.lines().find(|line| line.starts_with(key)).unwrap();
    let with_message = |mut console: Console| {
        console.cheat("idfa");
        map_picture(console)
    };
    let shown = with_message(Console::boot(card(FREEDOOM_2), "-warp 1"));
    assert!(
        shown
            == with_message(patched(&format!("[STRINGS]\n{}\n{}", line("HUSTR_1 "), line("STSTR_FAADDED"))))
    );
    assert!(shown != with_message(patched(&format!("[STRINGS]\n{}", line("HUSTR_1 ")))));
}

#[test]
fn an_endless_animation_ends_the_level_with_a_message() {
    let mut console = patched("Frame 10\nDuration = 0");
    console.run(100);
    assert!(
        console.has_said("error: MAP01 cannot go on: a patched animation") && console.game.world().is_none()
    );
}
