//! From ELF files to the bytes that are loaded.

use anyhow::{Context, Result, anyhow, ensure};
use kernel::loader::LoadError;
use kernel::memory::PAGE;
use kernel::tbf::{HEADER_ROOM, Header, Layout, MAX_NAME, header_for};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};

type Elf<'a> = ElfFile32<'a, LittleEndian>;

/// The addresses that an app is linked for, to run in place.
#[derive(Clone, Copy)]
pub struct Place {
    pub code: u32,
    pub ram_start: u32,
    pub ram_end: u32,
}

/// The kernel as it lies in memory, up to where its apps begin.
pub fn kernel_bytes(elf: &[u8]) -> Result<Vec<u8>> {
    let elf = Elf::parse(elf)?;
    loaded_bytes(&elf, symbol(&elf, "_image_start")?, symbol(&elf, "_apps_start")?)
}

/// A board that has read-only memory runs its app there.
pub fn place_of_app(kernel: &[u8]) -> Result<Option<Place>> {
    let elf = Elf::parse(kernel)?;
    let symbol = |name| symbol(&elf, name);
    let (code, ram_start, ram_end) =
        (symbol("_apps_start")?, symbol("_processes_start")?, symbol("_processes_end")?);
    Ok((code < symbol("_read_only_end")?).then_some(Place { code, ram_start, ram_end }))
}

/// Packages an app that was linked with libtock's `app.ld` or `in_place.ld`.
pub fn to_tbf(name: &str, elf: &[u8]) -> Result<Vec<u8>> {
    ensure!(name.len() <= MAX_NAME, LoadError::BadName);
    let elf = Elf::parse(elf)?;
    let symbol = |name| symbol(&elf, name);
    let fixed = symbol("_code_start").ok();
    // As with elf2tab, an empty table of relocations follows the data.
    let (start, end) =
        (fixed.unwrap_or(0), symbol("_initial_data")? + symbol("_data_end")? - symbol("_data")? + 4);
    ensure!(
        end.next_multiple_of(PAGE as u32) == symbol("_rom_start")?,
        "its RAM or game data does not start on the page after its code"
    );
    let ram_start = symbol("_ram_start")?;
    let statics = symbol("_heap_start")? - ram_start;
    let [minimum_ram, wanted_ram] =
        [symbol("_least_heap")?, symbol("_most_heap")?].map(|heap| statics.saturating_add(heap) as usize);
    let mut tbf = loaded_bytes(&elf, start, end)?;
    let layout = Layout {
        entry: (elf.entry() as u32 - start) as usize,
        binary_start: HEADER_ROOM,
        binary_end: tbf.len(),
        minimum_ram,
        wanted_ram,
        fixed_code: fixed.map(|start| start as usize + HEADER_ROOM),
        fixed_ram: fixed.map(|_| ram_start as usize),
    };
    tbf[..HEADER_ROOM].copy_from_slice(&header_for(name, &layout));
    Header::parse(&tbf)?.name()?;
    Ok(tbf)
}

fn symbol(elf: &Elf, name: &str) -> Result<u32> {
    Ok(elf.symbol_by_name(name).with_context(|| format!("the symbol {name} is missing"))?.address() as u32)
}

fn loaded_bytes(elf: &Elf, start: u32, end: u32) -> Result<Vec<u8>> {
    let mut bytes = vec![0; (end - start) as usize];
    for segment in elf.elf_program_headers().iter().filter(|segment| segment.p_type(LittleEndian) == PT_LOAD)
    {
        let data = segment.data(LittleEndian, elf.data()).map_err(|()| anyhow!("a segment is cut short"))?;
        if !data.is_empty() {
            let offset = segment.p_paddr(LittleEndian).wrapping_sub(start) as usize;
            let place =
                bytes.get_mut(offset..offset + data.len()).context("a segment lies outside the image")?;
            place.copy_from_slice(data);
        }
    }
    Ok(bytes)
}
