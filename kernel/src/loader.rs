//! Finds room for an app, copies it there and starts it.
//!
//! A position-independent app is put on a page boundary, with its RAM from the page after its end, so that
//! its linker knows the distance between the two. A built-in app that was linked for where it lies in the image
//! is not copied, and runs in place.

use core::cell::Cell;
use core::{fmt, iter, ptr};

use crate::dma::DmaBuffer;
use crate::memory::{PAGE, Span};
use crate::process::{MAX_ARGUMENTS, Process, State};
use crate::tbf::{Header, Layout};
use crate::{ErrorCode, Kernel, ProcessId};

/// What an app that wants all the RAM leaves for small apps beside it, and for the kernel's own pictures.
const SPARE: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    NoSuchApp,
    NotTbf,
    Damaged,
    Truncated,
    Disabled,
    KernelVersion,
    BadName,
    NameTaken,
    LongArguments,
    TooManyProcesses,
    NoMemory { needed: usize },
    FixedAddress(usize),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoSuchApp => "there is no such app",
            Self::NotTbf => "it is not a TBF file",
            Self::Damaged => "its header is damaged",
            Self::Truncated => "it is shorter than its header says",
            Self::Disabled => "it is marked as disabled",
            Self::KernelVersion => "it needs another version of the kernel",
            Self::BadName => "its name must be 1 to 32 letters, digits, '-' or '_'",
            Self::NameTaken => "it has the name of a built-in app",
            Self::LongArguments => "its arguments are longer than 1024 bytes",
            Self::TooManyProcesses => "too many apps are running",
            Self::NoMemory { needed } => {
                return write!(f, "it needs {} KiB, which are not free", needed / 1024);
            }
            Self::FixedAddress(address) => {
                return write!(
                    f,
                    "it was linked for {address:#010x}, which is not a free page of this board"
                );
            }
        })
    }
}

impl core::error::Error for LoadError {}

/// An app that has its memory and is being copied in. Dropping it gives the memory back.
pub struct Loading {
    kernel: &'static Kernel,
    slot: usize,
    copied: usize,
}

impl Kernel {
    /// Starts a built-in app in the background, from its name, a space and its arguments.
    pub fn start(&'static self, command_line: &str) -> Result<ProcessId, LoadError> {
        let (name, arguments) = command_line.split_once(' ').unwrap_or((command_line, ""));
        self.start_with(name, arguments)
    }

    pub fn start_with(&'static self, name: &str, arguments: &str) -> Result<ProcessId, LoadError> {
        let binary = self.image().app(name).ok_or(LoadError::NoSuchApp)?;
        self.reserve(binary, true)?.start(arguments)
    }

    /// Begins to load an app from elsewhere. `front` is the start of its TBF, with at least the whole header.
    pub fn load(&'static self, front: &[u8]) -> Result<Loading, LoadError> {
        self.reserve(front, false)
    }

    /// The bytes that no process and no capsule has.
    pub fn free_memory(&self) -> usize {
        self.memory.len() - self.occupied().map(Span::len).sum::<usize>()
    }

    pub(crate) fn borrow_free_memory(&'static self, len: usize) -> Result<DmaBuffer, ErrorCode> {
        let entry = self.borrowed.iter().find(|entry| entry.get().is_empty()).ok_or(ErrorCode::NOMEM)?;
        let pages = len.checked_next_multiple_of(PAGE).filter(|&pages| pages > 0).ok_or(ErrorCode::SIZE)?;
        let gap = self.highest_gap(pages).ok_or(ErrorCode::NOMEM)?;
        let span = Span { start: gap.end - pages, end: gap.end };
        // SAFETY: the pages are free, and count as occupied while the entry holds them.
        let mut buffer = unsafe {
            span.zero(self.cache);
            DmaBuffer::recorded(span, entry, false)
        };
        buffer.slice(0..len)?;
        Ok(buffer)
    }

    fn reserve(&'static self, front: &[u8], built_in: bool) -> Result<Loading, LoadError> {
        let header = Header::parse(front)?;
        let (name, layout) = (header.name()?, header.layout()?);
        if !built_in && self.image().app(name).is_some() {
            return Err(LoadError::NameTaken);
        }
        let slot = self.processes.iter().position(|process| process.state.get() == State::Free);
        let slot = slot.ok_or(LoadError::TooManyProcesses)?;
        let address = front.as_ptr().expose_provenance();
        let in_place = built_in && layout.fixed_code == Some(address + layout.binary_start);
        let (code, ram) = self.place(&layout, in_place)?;
        let process = &self.processes[slot];
        process.state.set(State::Loading);
        process.serial.set(0);
        process.memory.code.set(code);
        process.memory.ram.set(ram);
        process.layout.set(layout);
        process.rank.set(0);
        process.restarts.set(0);
        process.built_in.set(built_in);
        process.name.replace(name.try_into().unwrap_or_default());
        if in_place {
            return Ok(Loading { kernel: self, slot, copied: code.len() });
        }
        // The process can read its first and last page whole.
        for start in [code.pages().start, code.pages().end - PAGE] {
            // SAFETY: the page was free, and is now this slot's.
            unsafe { Span { start, end: start + PAGE }.zero(self.cache) };
        }
        let mut loading = Loading { kernel: self, slot, copied: 0 };
        loading.append(front);
        Ok(loading)
    }

    /// Chooses the addresses of an app's code and RAM.
    fn place(&self, layout: &Layout, in_place: bool) -> Result<(Span, Span), LoadError> {
        // No size beyond the whole memory can be met, and none up to it can overflow.
        let pages = |len: usize| len.min(self.memory.len()).next_multiple_of(PAGE);
        let (code_len, ram_len) = (pages(layout.binary_end), pages(layout.minimum_ram) + PAGE);
        let no_memory = LoadError::NoMemory { needed: layout.binary_end.saturating_add(layout.minimum_ram) };
        let fixed = |start: usize, len: usize| {
            let free = |span: &Span| self.gaps().any(|gap| gap.contains(*span));
            Span::at(start, len).filter(free).ok_or(LoadError::FixedAddress(start))
        };
        match (layout.fixed_code, layout.fixed_ram) {
            (None, None) => {
                let wanted = code_len + ram_len.max(pages(layout.wanted_ram) + PAGE);
                let gap = self.highest_gap(wanted).or_else(|| self.gaps().max_by_key(|gap| gap.len()));
                let gap = gap.filter(|gap| gap.len() >= code_len + ram_len).ok_or(no_memory)?;
                let len = wanted.min(gap.len().saturating_sub(SPARE)).max(code_len + ram_len);
                let start = gap.end - len;
                Ok((
                    Span { start, end: start + layout.binary_end },
                    Span { start: start + code_len, end: gap.end },
                ))
            }
            (Some(binary), Some(ram)) if in_place => {
                let start = binary - layout.binary_start;
                let gap = self.gaps().find(|gap| gap.start == ram && gap.len() >= ram_len);
                let gap = gap.ok_or(LoadError::NoMemory { needed: ram_len })?;
                let len = gap.len().min(ram_len.max(pages(layout.wanted_ram) + PAGE));
                Ok((Span { start, end: start + layout.binary_end }, Span { start: ram, end: ram + len }))
            }
            (Some(binary), Some(ram)) => {
                let code = fixed(binary.wrapping_sub(layout.binary_start), layout.binary_end)?;
                let ram = fixed(ram, ram_len)?;
                let apart = ram.start.is_multiple_of(PAGE) && !ram.overlaps(code.pages());
                if apart { Ok((code, ram)) } else { Err(LoadError::FixedAddress(ram.start)) }
            }
            _ => Err(LoadError::Damaged),
        }
    }

    fn occupied(&self) -> impl Iterator<Item = Span> {
        let processes = self.processes.iter().filter(|process| process.state.get() != State::Free);
        let owned =
            processes.flat_map(|process| [process.memory.code.get().pages(), process.memory.ram.get()]);
        owned.chain(self.borrowed.iter().map(Cell::get)).filter(|&span| span.overlaps(self.memory))
    }

    /// Memory is given out from the top, which leaves the low addresses to apps that were linked for them.
    fn highest_gap(&self, len: usize) -> Option<Span> {
        self.gaps().filter(|gap| gap.len() >= len).max_by_key(|gap| gap.end)
    }

    fn gaps(&self) -> impl Iterator<Item = Span> {
        iter::once(self.memory.start).chain(self.occupied().map(|span| span.end)).map(|start| {
            let above = self.occupied().map(|span| span.start).filter(|&next| next >= start);
            Span { start, end: above.min().unwrap_or(self.memory.end) }
        })
    }
}

impl Loading {
    /// Copies in the next bytes of the TBF. Its footers, and whatever follows them, are skipped.
    pub fn append(&mut self, bytes: &[u8]) {
        let code = self.process().memory.code.get();
        let len = bytes.len().min(code.len() - self.copied);
        // SAFETY: the range is inside the code of a process that does not run yet.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), code.pointer().add(self.copied), len) };
        self.copied += len;
    }

    /// Starts the app in the background.
    pub fn start(self, arguments: &str) -> Result<ProcessId, LoadError> {
        let process = self.process();
        if self.copied < process.memory.code.get().len() {
            return Err(LoadError::Truncated);
        }
        if arguments.len() > MAX_ARGUMENTS {
            return Err(LoadError::LongArguments);
        }
        // SAFETY: this process is being loaded, and the limit is below a page.
        unsafe { process.memory.set_arguments(arguments) };
        self.kernel.cache.sync_instructions();
        Ok(self.kernel.begin(self.slot))
    }

    fn process(&self) -> &'static Process {
        &self.kernel.processes[self.slot]
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        if self.process().state.get() == State::Loading {
            self.process().state.set(State::Free);
        }
    }
}
