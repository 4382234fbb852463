//! Names for addresses on the board, from the ELF files that lie beside the image.
//!
//! Apps run wherever the kernel finds room, so each file is looked for in the board's memory by its code.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use anyhow::{Context, Result};
use f101_model::{Machine, RAM_BASE, RAM_SIZE};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

/// Where the standard library's sources are said to lie.
const STANDARD_LIBRARY: &str = "/library/";

pub struct ElfFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

struct Symbol {
    range: Range<u32>,
    name: String,
}

/// An ELF file that is in the board's memory.
pub struct Module<'a> {
    pub file: &'a ElfFile,
    /// What is added to the file's addresses, for each copy of its code.
    pub offsets: Vec<u32>,
    /// In order of address.
    symbols: Vec<Symbol>,
    debug: addr2line::Context<EndianSlice<'a, LittleEndian>>,
}

/// What is known of an instruction.
pub struct Place {
    pub module: String,
    /// In that module's file.
    pub address: u32,
    /// The function that holds it, and then those of our own that were inlined, from the outside in.
    pub functions: Vec<String>,
    /// File and line, in the innermost of those.
    pub line: Option<String>,
}

/// Every ELF file in these folders.
pub fn read_elf_files(folders: &[PathBuf]) -> Result<Vec<ElfFile>> {
    let mut paths = Vec::new();
    for folder in folders {
        let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
        let all = entries.map(|entry| Ok(entry?.path().canonicalize()?)).filter_map(Result::<_>::ok);
        paths.extend(all.filter(|path: &PathBuf| path.extension().is_some_and(|ending| ending == "elf")));
    }
    paths.sort();
    paths.dedup();
    let read = |path: PathBuf| {
        Ok(ElfFile { bytes: fs::read(&path).with_context(|| path.display().to_string())?, path })
    };
    paths.into_iter().map(read).collect()
}

pub fn folder_of(file: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(file)?.with_file_name(""))
}

fn readable(name: &str) -> String {
    addr2line::demangle_auto(name.into(), None).into_owned()
}

impl<'a> Module<'a> {
    fn find(file: &'a ElfFile, ram: &[u8]) -> Option<Self> {
        let elf = object::File::parse(&file.bytes[..]).ok()?;
        let text = elf.section_by_name(".text")?;
        let copies = memchr::memmem::find_iter(ram, text.data().ok().filter(|code| !code.is_empty())?);
        let offsets: Vec<u32> =
            copies.map(|at| (RAM_BASE + at as u32).wrapping_sub(text.address() as u32)).collect();
        offsets.first()?;
        let mut symbols: Vec<Symbol> = (elf.symbols())
            .filter(|symbol| {
                symbol.size() > 0 && matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data)
            })
            .map(|symbol| Symbol {
                range: symbol.address() as u32..(symbol.address() + symbol.size()) as u32,
                name: readable(symbol.name().unwrap_or_default()),
            })
            .collect();
        // Labels in assembly have no size, so each reaches to the next symbol.
        let labels = elf
            .symbols()
            .filter(|it| it.size() == 0 && it.is_global() && it.section_index() == Some(text.index()));
        symbols.extend(labels.map(|label| Symbol {
            range: label.address() as u32..(text.address() + text.size()) as u32,
            name: readable(label.name().unwrap_or_default()),
        }));
        symbols.sort_by_key(|symbol| symbol.range.start);
        let section =
            |name: &str| elf.section_by_name(name).and_then(|it| it.data().ok()).unwrap_or_default();
        let dwarf = Dwarf::load(|id| Ok::<_, ()>(EndianSlice::new(section(id.name()), LittleEndian))).ok()?;
        Some(Self { file, offsets, symbols, debug: addr2line::Context::from_dwarf(dwarf).ok()? })
    }

    fn name(&self) -> String {
        self.file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The address in the file, and the symbol that holds it.
    fn symbol(&self, address: u32) -> Option<(u32, &str)> {
        self.offsets.iter().map(|offset| address.wrapping_sub(*offset)).find_map(|address| {
            let symbol =
                self.symbols[..self.symbols.partition_point(|it| it.range.start <= address)].last()?;
            symbol.range.contains(&address).then_some((address, &*symbol.name))
        })
    }

    fn place(&self, pc: u32) -> Option<Place> {
        let (address, outer) = self.symbol(pc)?;
        let mut place = Place { module: self.name(), address, functions: Vec::new(), line: None };
        let mut frames = self.debug.find_frames(address.into()).skip_all_loads().ok()?;
        while let Ok(Some(frame)) = frames.next() {
            let Some((file, line)) = frame.location.and_then(|at| Some((at.file?, at.line.unwrap_or(0))))
            else {
                continue;
            };
            if !file.contains(STANDARD_LIBRARY) {
                let short = file
                    .rsplit('/')
                    .take(3)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .collect::<Vec<_>>()
                    .join("/");
                place.line.get_or_insert(format!("{short}:{line}"));
                place
                    .functions
                    .extend(frame.function.and_then(|name| Some(readable(&name.raw_name().ok()?))));
            }
        }
        if place.functions.last().is_none_or(|last| last != outer) {
            place.functions.push(outer.into());
        }
        place.functions.reverse();
        Some(place)
    }
}

pub struct Symbols<'a> {
    pub modules: Vec<Module<'a>>,
}

impl<'a> Symbols<'a> {
    pub fn find(files: &'a [ElfFile], machine: &Machine) -> Self {
        let ram = machine.peek(RAM_BASE, RAM_SIZE).unwrap_or_default();
        Self { modules: files.iter().filter_map(|file| Module::find(file, ram)).collect() }
    }

    pub fn place(&self, pc: u32) -> Place {
        self.modules.iter().find_map(|module| module.place(pc)).unwrap_or_else(|| Place {
            module: "unknown".into(),
            address: pc,
            functions: vec![format!("{:#010x}", pc & !0xFFF)],
            line: None,
        })
    }

    /// The static that holds an address.
    pub fn variable(&self, address: u32) -> Option<&str> {
        self.modules.iter().find_map(|module| Some(module.symbol(address)?.1))
    }
}
