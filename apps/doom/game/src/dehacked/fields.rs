//! The fields of each section. Their names come in lower case. `None` means not supported.

use doom_world::*;

/// The names of the flags, from bit 0.
const FLAG_NAMES: &str = "special solid shootable nosector noblockmap ambush justhit justattacked spawnceiling \
    nogravity dropoff pickup noclip slide float teleport missile dropped shadow noblood corpse infloat countkill \
    countitem skullfly notdmatch translation1 translation2 unused3 unused4 unused5 translucent";
/// What "Monsters Infight" is set to for on and for off: bytes of the original's code.
const INFIGHTING: [i32; 2] = [221, 202];
const BRIGHT: i32 = 1 << 15;

#[rustfmt::skip]
const CHEATS: [(&str, &str); 17] = [
    ("change music", "idmus"), ("chainsaw", "idchoppers"), ("god mode", "iddqd"), ("ammo & keys", "idkfa"),
    ("ammo", "idfa"), ("no clipping 1", "idspispopd"), ("no clipping 2", "idclip"), ("level warp", "idclev"),
    ("invincibility", "idbeholdv"), ("berserk", "idbeholds"), ("invisibility", "idbeholdi"),
    ("radiation suit", "idbeholdr"), ("auto-map", "idbeholda"), ("lite-amp goggles", "idbeholdl"),
    ("behold menu", "idbehold"), ("player position", "idmypos"), ("map cheat", "iddt"),
];

/// The usual code of a cheat.
pub fn cheat(field: &str) -> Option<&'static str> {
    CHEATS.iter().find(|cheat| cheat.0 == field).map(|cheat| cheat.1)
}

/// Ignores what follows the number, as comments often do. Flags may fill all 32 bits.
pub fn number(text: &str) -> Option<i32> {
    let word = text.split([' ', '\t', '#', '(']).find(|word| !word.is_empty())?;
    word.parse::<i64>()
        .ok()
        .filter(|&number| number >> 32 == 0 || number >> 31 == -1)
        .map(|number| number as i32)
}

fn short(number: i32) -> i16 {
    number.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

fn flags(text: &str) -> Option<Flags> {
    let bits_of = |word: &str| {
        let name = if word.eq_ignore_ascii_case("translation") { "translation1" } else { word };
        let named =
            FLAG_NAMES.split(' ').position(|each| each.eq_ignore_ascii_case(name)).map(|bit| 1 << bit);
        named.or_else(|| number(word).map(|bits| bits as u32))
    };
    let mut words = text.split('#').next()?.split(['+', '|', ',', ' ', '\t']).filter(|word| !word.is_empty());
    words.try_fold(0, |bits, word| Some(bits | bits_of(word)?)).map(Flags::from_bits_retain)
}

/// The inner `None` is no action.
pub fn action(name: &str) -> Option<Option<Action>> {
    let name = name.split_whitespace().next()?.to_ascii_lowercase();
    let name = name.strip_prefix("a_").unwrap_or(&name);
    let known = ThingAction::named(name).map(Action::Thing).or(WeaponAction::named(name).map(Action::Weapon));
    if name == "null" { Some(None) } else { known.map(Some) }
}

pub fn of_thing(info: &mut KindInfo, field: &str, value: &str) -> Option<()> {
    if field == "bits" {
        return flags(value).map(|flags| info.flags = flags);
    }
    let number = number(value)?;
    let state = || StateId::numbered(number);
    let sound = || if number == 0 { Some(None) } else { Effect::numbered(number.wrapping_sub(1)).map(Some) };
    match field {
        "id #" => info.editor_number = number.try_into().ok()?,
        "hit points" => info.health = number,
        "reaction time" => info.reaction_time = short(number),
        "pain chance" => info.pain_chance = short(number),
        "speed" => info.speed = number,
        "width" => info.radius = Fixed(number),
        "height" => info.height = Fixed(number),
        "mass" => info.mass = number,
        "missile damage" => info.damage = number,
        "initial frame" => info.spawn = state()?,
        "first moving frame" => info.run = state()?,
        "injury frame" => info.pain = state()?,
        "close attack frame" => info.melee = state()?,
        "far attack frame" => info.attack = state()?,
        "death frame" => info.death = state()?,
        "exploding frame" => info.gibbed = state()?,
        "respawn frame" => info.rise = state()?,
        "alert sound" => info.sight_sound = sound()?,
        "attack sound" => info.attack_sound = sound()?,
        "pain sound" => info.pain_sound = sound()?,
        "death sound" => info.death_sound = sound()?,
        "action sound" => info.roam_sound = sound()?,
        _ => return None,
    }
    Some(())
}

pub fn of_frame(
    definitions: &mut Definitions,
    id: StateId,
    field: &str,
    value: &str,
) -> Result<Option<()>, OutOfMemory> {
    let Some(number) = number(value) else { return Ok(None) };
    if let Some(axis) = ["unknown 1", "unknown 2"].iter().position(|&name| name == field) {
        let offsets = &mut definitions.weapon_offsets;
        let mut offset =
            offsets.extract_if(.., |entry| entry.0 == id).last().map_or(Point::ORIGIN, |entry| entry.1);
        *[&mut offset.x, &mut offset.y][axis] = Fixed::from_int(number);
        return table::push(offsets, (id, offset)).map(Some);
    }
    let state = definitions.state_mut(id)?;
    Ok(match field {
        "sprite number" => Sprite::numbered(number).map(|sprite| state.sprite = sprite),
        "sprite subnumber" => {
            let index = u8::try_from(number & !BRIGHT).ok().filter(|&index| index < 32);
            index.map(|index| state.frame = Frame::new(index, number & BRIGHT != 0))
        }
        "duration" => Some(short(number)).map(|tics| state.tics = tics),
        "next frame" => StateId::numbered(number).map(|next| state.next = next),
        _ => None,
    })
}

pub fn of_ammo(definitions: &mut Definitions, ammo: Ammo, field: &str, value: &str) -> Option<()> {
    let table = match field {
        "max ammo" => &mut definitions.ammo_limits,
        "per ammo" => &mut definitions.clips,
        _ => return None,
    };
    number(value).map(|number| table[ammo] = number)
}

/// DeHackEd has the names of the two frames for changing weapons the wrong way round.
pub fn of_weapon(info: &mut WeaponInfo, field: &str, value: &str) -> Option<()> {
    let number = number(value)?;
    match field {
        "ammo type" => info.ammo = Ammo::numbered(number),
        "deselect frame" => info.up = StateId::numbered(number)?,
        "select frame" => info.down = StateId::numbered(number)?,
        "bobbing frame" => info.ready = StateId::numbered(number)?,
        "shooting frame" => info.fire = StateId::numbered(number)?,
        "firing frame" => info.flash = StateId::numbered(number)?,
        _ => return None,
    }
    Some(())
}

pub fn of_misc(definitions: &mut Definitions, field: &str, value: &str) -> Option<()> {
    let number = number(value)?;
    if field == "monsters infight" {
        return INFIGHTING.contains(&number).then(|| definitions.infighting = number == INFIGHTING[0]);
    }
    Amount::named(field).map(|amount| definitions.amounts[amount] = number)
}
