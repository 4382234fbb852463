//! A map of ten times the usual size: a grid of square sectors, with 12,960 lines and over 1,500 things.

use std::ops::Range;

/// Cells along each side, and the units along each cell.
const CELLS: i32 = 80;
const CELL: i32 = 128;
/// Every so many cells are a wall with doorways.
const ROOM: i32 = 6;
const START: Cell = (2, 2);
const NONE: i32 = 0xffff;
const LEAF: i32 = 0x8000;
/// A zombieman, a health bonus, an imp, an armour bonus, a barrel and a lamp.
const KINDS: [i32; 6] = [3004, 2014, 3001, 2015, 2035, 2028];

type Cell = (i32, i32);

fn words(lump: &mut Vec<u8>, values: &[i32]) {
    lump.extend(values.iter().flat_map(|&value| (value as u16).to_le_bytes()));
}

fn grid(side: i32) -> impl Iterator<Item = Cell> {
    (0..side * side).map(move |index| (index % side, index / side))
}

fn sector((x, y): Cell) -> Option<i32> {
    ((0..CELLS).contains(&x) && (0..CELLS).contains(&y)).then_some(y * CELLS + x)
}

fn vertex((x, y): Cell) -> i32 {
    y * (CELLS + 1) + x
}

fn is_wall((x, y): Cell) -> bool {
    let doorway = |along: i32, across: i32| along % ROOM == 1 + across / ROOM % 4;
    x % ROOM == 0 && !doorway(y, x) || y % ROOM == 0 && !doorway(x, y)
}

#[derive(Default)]
struct Lumps {
    things: Vec<u8>,
    lines: Vec<u8>,
    sides: Vec<u8>,
    vertices: Vec<u8>,
    segs: Vec<u8>,
    subsectors: Vec<u8>,
    nodes: Vec<u8>,
    sectors: Vec<u8>,
    blockmap: Vec<u8>,
    /// The lines that meet at each vertex.
    meeting: Vec<Vec<i32>>,
}

/// An add-on that holds it under this name. The exit is a few steps ahead of the player.
pub fn build(name: &str) -> Vec<u8> {
    let mut map = Lumps { meeting: vec![Vec::new(); vertex((0, CELLS + 1)) as usize], ..Lumps::default() };
    grid(CELLS + 1).for_each(|(x, y)| words(&mut map.vertices, &[x * CELL, y * CELL]));
    grid(CELLS).for_each(|cell| map.add_cell(cell));
    map.add_node(0..CELLS, 0..CELLS);
    map.add_blockmap();
    wad::build([
        (name, &[][..]),
        ("THINGS", &map.things),
        ("LINEDEFS", &map.lines),
        ("SIDEDEFS", &map.sides),
        ("VERTEXES", &map.vertices),
        ("SEGS", &map.segs),
        ("SSECTORS", &map.subsectors),
        ("NODES", &map.nodes),
        ("SECTORS", &map.sectors),
        ("REJECT", &vec![0; (CELLS.pow(4) / 8) as usize]),
        ("BLOCKMAP", &map.blockmap),
    ])
}

impl Lumps {
    fn add_cell(&mut self, cell @ (x, y): Cell) {
        let (here, floor) = (y * CELLS + x, (x + y) % 2 * 8);
        words(&mut self.sectors, &[floor, if is_wall(cell) { floor } else { 128 }]);
        self.sectors.extend(b"FLOOR4_8CEIL3_5\0");
        words(&mut self.sectors, &[160 + (x / 2 + y / 3) % 3 * 16, 0, 0]);
        words(&mut self.sides, &[0, 0]);
        self.sides.extend(b"STARTAN3STARTAN3-\0\0\0\0\0\0\0");
        words(&mut self.sides, &[here]);

        let kind = if cell == START { 1 } else { KINDS[(here / 2) as usize % KINDS.len()] };
        if cell == START || !is_wall(cell) && here % 2 == 0 && x.max(y) > 2 * ROOM {
            words(&mut self.things, &[x * CELL + CELL / 2, y * CELL + CELL / 2, 90, kind, 7]);
        }

        // Clockwise: each edge's first corner, the cell beyond it, and its angle.
        let edges = [
            ((x, y), (x - 1, y), 0x4000),
            ((x, y + 1), (x, y + 1), 0),
            ((x + 1, y + 1), (x + 1, y), 0xc000),
            ((x + 1, y), (x, y - 1), 0x8000),
        ];
        words(&mut self.subsectors, &[4, 4 * here]);
        for (index, (corner, beyond, angle)) in edges.into_iter().enumerate() {
            let ends = [corner, edges[(index + 1) % 4].0].map(vertex);
            let [from, to] = ends.map(|end| &self.meeting[end as usize]);
            let shared = from.iter().copied().find(|line| to.contains(line));
            let is_exit = cell == START && angle == 0;
            let line = shared.unwrap_or_else(|| self.add_line(ends, here, sector(beyond), is_exit));
            words(&mut self.segs, &[ends[0], ends[1], angle, line, shared.is_some().into(), 0]);
        }
    }

    /// All sides of a sector look alike, so they are one side with its number.
    fn add_line(&mut self, ends: [i32; 2], front: i32, back: Option<i32>, is_exit: bool) -> i32 {
        const LINE_SIZE: usize = 14;
        let line = (self.lines.len() / LINE_SIZE) as i32;
        let (flags, special) = (if back.is_some() { 4 } else { 1 }, if is_exit { 52 } else { 0 });
        words(&mut self.lines, &[ends[0], ends[1], flags, special, 0, front, back.unwrap_or(NONE)]);
        ends.into_iter().for_each(|end| self.meeting[end as usize].push(line));
        line
    }

    /// Halves an area until each part is a cell, and gives its place in the tree.
    fn add_node(&mut self, xs: Range<i32>, ys: Range<i32>) -> i32 {
        const NODE_SIZE: usize = 28;
        let (x, y) = (xs.start.midpoint(xs.end), ys.start.midpoint(ys.end));
        let (partition, halves) = match (xs.len(), ys.len()) {
            (1, 1) => return LEAF | (y * CELLS + x),
            (width, height) if width > height => ([0, 1], [(x..xs.end, ys.clone()), (xs.start..x, ys)]),
            _ => ([1, 0], [(xs.clone(), ys.start..y), (xs, y..ys.end)]),
        };
        let children = halves.clone().map(|(xs, ys)| self.add_node(xs, ys));
        let node = (self.nodes.len() / NODE_SIZE) as i32;
        words(&mut self.nodes, &[x, y, partition[0], partition[1]].map(|it| it * CELL));
        for (xs, ys) in halves {
            words(&mut self.nodes, &[ys.end, ys.start, xs.start, xs.end].map(|it| it * CELL));
        }
        words(&mut self.nodes, &children);
        node
    }

    /// Each block has a vertex in its middle.
    fn add_blockmap(&mut self) {
        words(&mut self.blockmap, &[-CELL / 2, -CELL / 2, CELLS + 1, CELLS + 1]);
        let mut lists = Vec::new();
        for lines in &self.meeting {
            words(&mut self.blockmap, &[(4 + self.meeting.len() + lists.len() / 2) as i32]);
            words(&mut lists, &[&[0], &lines[..], &[NONE]].concat());
        }
        self.blockmap.extend(lists);
    }
}

#[cfg(test)]
mod tests {
    use doom_world::{Definitions, Edition, Exit, Level, Setup, Skill, World};

    use super::*;

    #[test]
    fn it_loads_and_has_its_exit_ahead() {
        let mut library =
            crate::bench::table::library_of(concat!(env!("HELLCAT_WADS"), "/doom1.wad").as_ref()).unwrap();
        library.add("huge.wad", build("E1M1")).unwrap();
        let mut world = World::new(Definitions::default(), Edition::Shareware);
        world.start(&library, Setup::solo(Skill::Hard), Level { episode: 1, map: 1 }, &mut ()).unwrap();
        assert_eq!((world.map.lines.len(), world.sectors.len()), (12_960, 6_400));
        assert!(world.live_things().count() > 1_500);
        world.players[0].command.forward = 25;
        (0..20).for_each(|_| world.tick().unwrap());
        assert_eq!(world.progress.exit, Some(Exit::Normal));
    }
}
