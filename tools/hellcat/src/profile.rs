//! A profile as tables and a flame graph.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use f101_model::{Caller, Counters, Data, Machine, Profile};

use crate::symbols::{Place, Symbols, read_elf_files};

const ROWS: usize = 80;
/// Heap data is named after so many of the functions that led to its allocation,
const MAKERS: usize = 3;
/// leaving out those with any of this in their names.
const ALLOCATORS: [&str; 7] =
    ["alloc", "libtock::heap", "core::", "bytemuck::", "table::", "filled", "{{closure}}"];

type Table = HashMap<String, Counters>;

struct Report<'a> {
    profile: &'a Profile,
    symbols: &'a Symbols<'a>,
    places: HashMap<u32, Place>,
    /// Every figure is divided by this.
    frames: u64,
}

/// Stops the machine's profiler, and writes `profile.txt`, `instructions.txt`, `flame.svg` and `stacks.txt` into `folder`.
pub fn save(machine: &mut Machine, frames: u64, elf_folders: &[PathBuf], folder: &Path) -> Result<()> {
    let profile = machine.take_profile();
    let files = read_elf_files(elf_folders)?;
    let symbols = Symbols::find(&files, machine);
    let mut places = HashMap::new();
    let allocations = profile.data.keys().filter_map(|data| match data {
        Data::Heap(allocation) => Some(allocation),
        Data::Line { .. } => None,
    });
    for caller in profile.code.keys().chain(&profile.calls).chain(allocations) {
        places.entry(caller.pc).or_insert_with(|| symbols.place(caller.pc));
    }
    let report = Report { profile: &profile, symbols: &symbols, places, frames: frames.max(1) };
    let stacks = report.stacks();
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("profile.txt"), report.tables()?)?;
        fs::write(folder.join("instructions.txt"), report.instructions()?)?;
        fs::write(folder.join("stacks.txt"), stacks.join("\n") + "\n")?;
        let mut options = inferno::flamegraph::Options::default();
        (options.title, options.count_name, options.deterministic) =
            ("Modelled cycles".into(), "cycles".into(), true);
        let graph = fs::File::create(folder.join("flame.svg"))?;
        Ok(inferno::flamegraph::from_lines(&mut options, stacks.iter().map(String::as_str), graph)?)
    };
    write().with_context(|| format!("cannot write the profile to {}", folder.display()))
}

fn tally(rows: impl Iterator<Item = (String, Counters)>) -> Table {
    let mut table = Table::new();
    rows.for_each(|(name, cost)| *table.entry(name).or_default() += cost);
    table
}

fn sum<'a>(costs: impl Iterator<Item = &'a Counters>) -> Counters {
    let mut total = Counters::default();
    costs.for_each(|&cost| total += cost);
    total
}

fn innermost(place: &Place) -> &str {
    place.functions.last().map_or("", String::as_str)
}

impl Report<'_> {
    fn by(&self, name: impl Fn(&Place) -> String) -> Table {
        tally(self.profile.code.iter().map(|(at, &cost)| (name(&self.places[&at.pc]), cost)))
    }

    /// The functions from the root to an instruction.
    fn stack(&self, at: Caller) -> Vec<&str> {
        let callers =
            std::iter::successors(Some(at), |at| Some(self.profile.calls[at.chain.checked_sub(1)?]));
        let mut names: Vec<&str> =
            callers.flat_map(|at| self.places[&at.pc].functions.iter().rev()).map(String::as_str).collect();
        names.push(&self.places[&at.pc].module);
        names.reverse();
        names
    }

    fn stacks(&self) -> Vec<String> {
        let folded = |at: Caller| {
            self.stack(at).iter().map(|name| name.replace(';', ",")).collect::<Vec<_>>().join(";")
        };
        let table = tally(self.profile.code.iter().map(|(&at, &cost)| (folded(at), cost)));
        let mut lines: Vec<String> =
            table.into_iter().map(|(stack, cost)| format!("{stack} {}", cost.cycles)).collect();
        lines.sort();
        lines
    }

    fn with_callees(&self) -> Table {
        tally(self.profile.code.iter().flat_map(|(&at, &cost)| {
            let mut names = self.stack(at);
            names.sort_unstable();
            names.dedup();
            names.into_iter().map(move |name| (name.into(), cost))
        }))
    }

    fn by_data(&self) -> Table {
        tally(self.profile.data.iter().map(|(&data, &cost)| (self.name_of(data), cost)))
    }

    fn name_of(&self, data: Data) -> String {
        match data {
            Data::Heap(allocation) => {
                let callers = self.stack(allocation).into_iter().rev();
                let makers = callers.filter(|name| !ALLOCATORS.iter().any(|part| name.contains(part)));
                format!("heap of {}", makers.take(MAKERS).collect::<Vec<_>>().join(", for "))
            }
            Data::Line { middle, pc } => match self.symbols.variable(middle) {
                Some(name) => format!("static {name}"),
                None => format!("stack and unnamed data of {}", self.places[&pc].module),
            },
        }
    }

    /// For reading beside a disassembly.
    fn instructions(&self) -> Result<String> {
        let mut costs = BTreeMap::<u32, Counters>::new();
        self.profile.code.iter().for_each(|(at, &cost)| *costs.entry(at.pc).or_default() += cost);
        let mut text = String::new();
        for (pc, cost) in costs {
            let Place { module, address, .. } = &self.places[&pc];
            let [times, cycles] = [cost.instructions, cost.cycles].map(|it| it as f64 / self.frames as f64);
            writeln!(text, "{module} {address:x} {times:.1} {cycles:.1}")?;
        }
        Ok(text)
    }

    fn tables(&self) -> Result<String> {
        let line = |place: &Place| format!("{} {}", place.line.as_deref().unwrap_or("?"), innermost(place));
        let sections = [
            ("By program", self.by(|place| place.module.clone())),
            ("By function as compiled", self.by(|place| place.functions[0].clone())),
            ("By function as written", self.by(|place| innermost(place).into())),
            ("By function, with all that it calls", self.with_callees()),
            ("By line", self.by(line)),
            ("Data fills, and the write-backs that they cause, by what is filled", self.by_data()),
        ];
        let total = sum(self.profile.code.values()).cycles.max(1);
        let mut text = format!(
            "Modelled cycles, instructions and cache traffic, each divided by {} frames\n",
            self.frames
        );
        for (title, table) in sections {
            let mut rows: Vec<_> = table.into_iter().collect();
            rows.sort_by(|a, b| b.1.cycles.cmp(&a.1.cycles).then_with(|| a.0.cmp(&b.0)));
            writeln!(text, "\n{title}\n share    cycles    instrs  D fills  written  I fills")?;
            for (name, cost) in rows.into_iter().take(ROWS) {
                let [cycles, instructions, fills, written, code] =
                    [cost.cycles, cost.instructions, cost.data_fills, cost.write_backs, cost.code_fills]
                        .map(|count| (count + self.frames / 2) / self.frames);
                let share = 100.0 * cost.cycles as f64 / total as f64;
                writeln!(
                    text,
                    "{share:5.1}% {cycles:9} {instructions:9} {fills:8} {written:8} {code:8}  {name}"
                )?;
            }
        }
        Ok(text)
    }
}
