//! Props: the items, furniture and barrels that are still as the map placed them, and so need no record of their own.

use bytemuck::{Pod, Zeroable};

use super::{Thing, Traits};
use crate::{table::collected, *};

/// What stands on a spot, if that is a prop.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Prop {
    at: Vertex,
    floor: i16,
    ceiling: i16,
    radius: Fixed,
    height: Fixed,
    flags: Flags,
    health: i32,
    sector: SectorId,
    reaction_time: i16,
    angle: u16,
    kind: u16,
}

impl Prop {
    /// With any other flag a thing may move, or is looked for by the rules.
    const INERT: Flags = {
        use Flags as F;
        let item = F::ITEM.union(F::COUNTS_AS_ITEM).union(F::NOT_IN_DEATHMATCH);
        let barrel = F::SOLID.union(F::SHOOTABLE).union(F::BLOODLESS);
        item.union(barrel).union(F::HANGS).union(F::WEIGHTLESS).union(F::AMBUSH)
    };

    pub fn for_each_spot(
        map: &Map,
        definitions: &Definitions,
        observer: &mut dyn Observer,
    ) -> Result<Frozen<SpotId, Self>, OutOfMemory> {
        let prop = |spot: &Spot| {
            observer.keep_alive();
            let kind = definitions.kind_numbered(spot.editor_number)?;
            let KindInfo { radius, height, mut flags, health, reaction_time, .. } = *definitions.kind(kind);
            flags.set(Flags::AMBUSH, spot.options & Spot::AMBUSH != 0);
            let sector = Self::INERT.contains(flags).then(|| map.sector_at(spot.at.point()))?;
            let Sector { floor, ceiling, .. } = map.sectors[sector];
            let [floor, ceiling] = [floor, ceiling].map(|height| height.to_int() as i16);
            let (at, angle, kind) = (spot.at, (spot.angle().0 >> 16) as u16, kind as u16);
            Some(Self {
                at,
                floor,
                ceiling,
                radius,
                height,
                flags,
                health,
                sector,
                reaction_time,
                angle,
                kind,
            })
        };
        collected(map.spots.iter().take(Record::SPOTS).map(prop).map(Option::unwrap_or_default))
            .map(Into::into)
    }
}

/// Where a thing's facts are, in 16 bits: the number of its body, or for a prop its spot and
/// the little that the spot does not decide.
#[derive(Clone, Copy, Default)]
pub struct Record(u16);

impl Record {
    const PROP: u16 = 1 << 15;
    /// Its reaction time is 0, as on the hardest skill.
    const HASTY: u16 = 1 << 14;
    const WATCHING_SHIFT: u32 = 12;
    /// Things on later spots always have a body.
    const SPOTS: usize = 1 << Self::WATCHING_SHIFT;

    pub fn of_body(index: usize) -> Self {
        Self(index as u16)
    }

    /// `None` unless the prop on the thing's spot tells all about it.
    pub fn of_prop(props: &[Prop], thing: &Thing, traits: Traits) -> Option<Self> {
        let home = traits.home.filter(|home| home.index() < props.len())?;
        let hasty = if thing.reaction_time == 0 { Self::HASTY } else { 0 };
        let record =
            Self(Self::PROP | hasty | (thing.watching as u16) << Self::WATCHING_SHIFT | home.index() as u16);
        let is_landmark = matches!(thing.kind, Kind::Player | Kind::TeleportExit | Kind::CubeTarget);
        (!is_landmark && thing.is_at_rest() && record.prop(props) == (*thing, traits)).then_some(record)
    }

    /// For a prop, this lies beyond all bodies.
    #[inline]
    pub fn body(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn prop(self, props: &[Prop]) -> (Thing, Traits) {
        let home = self.body() % Self::SPOTS;
        let Prop { radius, height, flags, health, sector, .. } = props[home];
        let prop = &props[home];
        let (floor, ceiling) = (Fixed::from(prop.floor), Fixed::from(prop.ceiling));
        let thing = Thing {
            at: prop.at.point(),
            z: if flags.contains(Flags::HANGS) { ceiling - height } else { floor },
            angle: Angle(u32::from(prop.angle) << 16),
            kind: Kind::numbered(prop.kind).unwrap_or(Kind::Player),
            reaction_time: if self.0 & Self::HASTY == 0 { prop.reaction_time } else { 0 },
            watching: PlayerId::ALL[(self.body() >> Self::WATCHING_SHIFT) % PlayerId::COUNT],
            floor,
            ceiling,
            radius,
            height,
            flags,
            sector,
            ..Thing::BLANK
        };
        (thing, Traits { health, quarry: None, home: Some(SpotId::from_index(home)) })
    }
}
