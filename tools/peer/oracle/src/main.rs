//! Runs doomgeneric on its usual command line, and prints a line of state after each tic:
//! `tic`, `gamestate`, `rng`, `mobj_crc` and `sector_crc` of a trace, after the word `state`.

mod zone;

use std::ffi::c_void;

use crc32fast::Hasher;
use doomgeneric::game::{self, DoomGeneric};
use doomgeneric::input::KeyData;

type Pointer = *const c_void;

#[repr(C)]
struct Thinker {
    previous: *const Thinker,
    next: *const Thinker,
    function: Pointer,
}

/// The start of `mobj_t`.
#[repr(C)]
struct Thing {
    thinker: Thinker,
    position: [i32; 3],
    sector_links: [Pointer; 2],
    angle: i32,
    look: [i32; 2],
    other_links: [Pointer; 3],
    extents: [i32; 4],
    momentum: [i32; 3],
    mark: i32,
    kind: i32,
    info: Pointer,
    tics: i32,
    state: *const State,
    flags: i32,
    health: i32,
}

#[repr(C)]
struct State {
    look_and_tics: [i32; 3],
    action: Pointer,
    rest: [i32; 3],
}

#[repr(C)]
struct Centre(Thinker, [i32; 3]);

#[repr(C)]
struct Sector {
    heights: [i32; 2],
    flats: [i16; 2],
    light: i16,
    special: i16,
    tag: i16,
    noise: i32,
    noise_maker: Pointer,
    blocks: [i32; 4],
    centre: Centre,
    mark: i32,
    links: [Pointer; 2],
    line_count: i32,
    lines: Pointer,
}

unsafe extern "C" {
    static mut gametic: i32;
    static mut gamestate: i32;
    static mut prndindex: i32;
    static mut thinkercap: Thinker;
    static mut states: State;
    static mut sectors: *const Sector;
    static mut numsectors: i32;
    fn P_MobjThinker();
}

struct Headless;

impl DoomGeneric for Headless {
    fn draw_frame(&mut self, _: &[u32], _: usize, _: usize) {}

    fn get_key(&mut self) -> Option<KeyData> {
        None
    }

    fn set_window_title(&mut self, _: &str) {}
}

/// # Safety
/// A level must be loaded, and no tic running.
unsafe fn state_line() -> String {
    let (mut things, mut planes) = (Hasher::new(), Hasher::new());
    // SAFETY: the structures above are laid out as the C's, and between tics its lists are whole.
    unsafe {
        let mut thinker = thinkercap.next;
        while thinker != &raw const thinkercap {
            if (*thinker).function == P_MobjThinker as Pointer {
                let Thing { position: [x, y, z], momentum: [east, north, up], .. } = *thinker.cast();
                let Thing { kind, angle, health, state, tics, flags, .. } = *thinker.cast();
                let state = state.offset_from(&raw const states) as i32;
                let words = [kind, x, y, z, angle, east, north, up, health, state, tics, flags];
                things.update(words.map(i32::to_le_bytes).as_flattened());
            }
            thinker = (*thinker).next;
        }
        for sector in std::slice::from_raw_parts(sectors, numsectors as usize) {
            let words = [sector.heights[0], sector.heights[1], sector.light.into(), sector.special.into()];
            planes.update(words.map(i32::to_le_bytes).as_flattened());
        }
        let (tic, stage, random) = (gametic - 1, gamestate, prndindex);
        format!("{tic}\t{stage}\t{random}\t{:08x}\t{:08x}", things.finalize(), planes.finalize())
    }
}

/// doomgeneric ends the process when the demo does.
fn main() {
    game::init(&std::env::args().collect::<Vec<_>>(), Headless);
    loop {
        // SAFETY: with `-timedemo`, starting up has loaded the demo's level.
        println!("\nstate {}", unsafe { state_line() });
        game::tick();
    }
}
