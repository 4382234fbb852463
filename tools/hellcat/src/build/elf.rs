//! From ELF files to the bytes that are loaded.

use anyhow::{Context, Result, anyhow, ensure};
use kernel::loader::LoadError;
use kernel::memory::PAGE;
use kernel::tbf::{HEADER_ROOM, Header, MAX_NAME, write_header};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};

type Elf<'a> = ElfFile32<'a, LittleEndian>;

/// The kernel as it lies in memory, up to where its apps begin.
pub fn kernel_bytes(elf: &[u8]) -> Result<Vec<u8>> {
    let elf = Elf::parse(elf)?;
    loaded_bytes(&elf, symbol(&elf, "_image_start")?, symbol(&elf, "_apps_start")?)
}

/// Packages an app that was linked with libtock's `app.ld`.
pub fn to_tbf(name: &str, elf: &[u8]) -> Result<Vec<u8>> {
    ensure!(name.len() <= MAX_NAME, LoadError::BadName);
    let elf = Elf::parse(elf)?;
    let symbol = |name| symbol(&elf, name);
    // As with elf2tab, an empty table of relocations follows the data.
    let len = symbol("_initial_data")? + symbol("_data_end")? - symbol("_data")? + 4;
    let ram_start = symbol("_ram_start")?;
    ensure!(
        len.next_multiple_of(PAGE as u32) == ram_start,
        "its RAM does not start on the page after its code"
    );
    let statics = symbol("_heap_start")? - ram_start;
    let [least, most] =
        [symbol("_least_heap")?, symbol("_most_heap")?].map(|heap| statics.saturating_add(heap));
    let mut tbf = loaded_bytes(&elf, 0, len)?;
    tbf[..HEADER_ROOM].copy_from_slice(&write_header(name, len, elf.entry() as u32, least, most));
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
