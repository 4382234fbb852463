//! The core against QEMU, on random instruction streams.
//!
//! Instructions are random bits under an opcode, so many are illegal, and the two must agree on that too.
//! The program logs every register that an instruction may have changed, and every trap.

mod asm;

use std::process::Command;

use asm::*;
use f101_model::RAM_BASE;
use fastrand::Rng;

const CPU: &str = "rv32,f=off,d=off,zfa=off,h=off,zawrs=off,zicond=on,xtheadba=on,xtheadbb=on,xtheadbs=on,\
                   xtheadcondmov=on,xtheadmac=on,xtheadmemidx=on,xtheadmempair=on";
const CASES: usize = 30_000;
const DATA: u32 = RAM_BASE + (8 << 20);
const PAGES: u32 = 16;
/// Follows the data, so that both are compared as one.
const LOG: u32 = DATA + PAGES * 4096;
const COMPARED: u32 = 1 << 20;
const LOG_POINTER: u32 = 31;
const C_NOP: u32 = 1;
const CUSTOM_0: u32 = 0x0B;
const JALR: u32 = 0x67;
const JAL: u32 = 0x6F;

struct Generator {
    rng: Rng,
    program: Program,
    /// The instruction under test.
    latest: u32,
}

fn field(word: u32, low: u32, width: u32) -> u32 {
    word >> low & ((1 << width) - 1)
}

fn registers_of(word: u32) -> [u32; 3] {
    match word & 3 {
        _ if word & 0x7F == JAL => [field(word, 7, 5), 0, 0],
        3 => [field(word, 7, 5), field(word, 15, 5), field(word, 20, 5)],
        _ => [field(word, 7, 5), 8 + field(word, 7, 3), 8 + field(word, 2, 3)],
    }
}

/// Where QEMU goes beyond the XThead specification for RV32: fields that end before they start, and
/// positions above bit 31.
fn qemu_is_lenient(word: u32) -> bool {
    let (high, low) = (field(word, 26, 6), field(word, 20, 6));
    word & 0x7F == CUSTOM_0 && matches!(field(word, 12, 3), 2 | 3) && (low > high || high > 31)
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut this = Self { rng: Rng::with_seed(seed), program: Program::default(), latest: 0 };
        this.program.op(jump(64));
        this.program.op(csr_read(SCRATCH, MCAUSE));
        this.log(SCRATCH);
        this.program
            .op(csr_read(SCRATCH, MEPC))
            .op(addi(SCRATCH, SCRATCH, 4))
            .op(i_type(0x73, 1, 0, SCRATCH, MEPC));
        this.program.set_csr(MSTATUS, MPP).op(MRET).bytes.resize(64, 0);
        this.program.set_csr(MTVEC, RAM_BASE + 4).li(LOG_POINTER, LOG);
        // These trap in QEMU, so the log starts again after them.
        this.program.bytes.extend(Program::with_caches().bytes);
        this.program.li(LOG_POINTER, LOG);
        (1..SCRATCH).for_each(|register| this.load_any(register));
        this
    }

    fn log(&mut self, register: u32) {
        self.program.op(sw(register, LOG_POINTER)).op(addi(LOG_POINTER, LOG_POINTER, 4));
    }

    fn load_any(&mut self, register: u32) {
        let edges = [0, 1, 31, 32, u32::MAX, 0x8000_0000, 0x7FFF_FFFF, 0xFF00, 0x8000];
        let value = match self.rng.u8(..3) {
            0 => edges[self.rng.usize(..edges.len())],
            1 => self.rng.u32(..) >> self.rng.u32(..32),
            _ => self.rng.u32(..),
        };
        self.program.li(register, value);
    }

    /// Random bits, but for those under `mask`. It leaves the program's own registers alone.
    fn word(&mut self, mask: u32, bits: u32) -> u32 {
        loop {
            let word = self.rng.u32(..) & !mask | bits;
            if registers_of(word).iter().all(|&register| register < SCRATCH) && !qemu_is_lenient(word) {
                return word;
            }
        }
    }

    fn pick(&mut self, options: &[u32]) -> u32 {
        options[self.rng.usize(..options.len())]
    }

    /// The trap handler skips four bytes, so a short instruction gets padding.
    fn place(&mut self, word: u32) {
        self.latest = word;
        self.program.op(word);
        if word & 3 != 3 {
            self.program.op(C_NOP);
        }
    }

    fn test(&mut self, word: u32) {
        self.place(word);
        registers_of(word).into_iter().for_each(|register| self.log(register));
    }

    fn arithmetic(&mut self) {
        let opcode =
            self.pick(&[0x33, 0x33, 0x33, 0x13, 0x13, 0x37, 0x17, CUSTOM_0 | 1 << 12, CUSTOM_0 | 1 << 12]);
        let funct7 =
            self.pick(&[0, 1, 2, 3, 4, 5, 7, 8, 0x10, 0x11, 0x14, 0x15, 0x20, 0x21, 0x24, 0x30, 0x34]);
        let unary = self.pick(&[
            0x600, 0x601, 0x602, 0x604, 0x605, 0x287, 0x698, 0x080, 0x800, 0x820, 0x840, 0x860, 0x880,
        ]);
        let mask = if opcode >> 12 == 0 { 0x7F } else { 0x707F };
        let word = match self.rng.u8(..8) {
            0 => self.word(mask, opcode),
            1 => self.word(0x607F, CUSTOM_0 | 2 << 12),
            2 => self.word(mask | 0xFFF << 20, opcode | unary << 20),
            _ => self.word(mask | 0x7F << 25, opcode | funct7 << 25),
        };
        registers_of(word).into_iter().for_each(|register| self.load_any(register));
        self.test(word);
    }

    fn point_into_data(&mut self, register: u32, alignment: u32) {
        let address = DATA + 4096 + self.rng.u32(..(PAGES - 2) * 4096 / alignment) * alignment;
        self.program.li(register, address);
    }

    fn memory(&mut self) {
        let (mask, bits) = [(0x7F, 0x03), (0x7F, 0x23), (0x607F, CUSTOM_0 | 4 << 12)][self.rng.usize(..3)];
        let word = self.word(mask, bits);
        let [_, base, index] = registers_of(word);
        if base != 0 && base != index {
            if word & 0x7F == CUSTOM_0 {
                self.program.li(index, self.rng.u32(..128).wrapping_sub(64));
            }
            self.point_into_data(base, 1);
            self.test(word);
        }
    }

    fn atomic(&mut self) {
        let word = self.word(0x707F, 0x202F);
        let [_, base, _] = registers_of(word);
        let is_store_conditional = word >> 27 == 3;
        if base != 0 && word >> 27 != 2 {
            self.point_into_data(base, 4);
            if is_store_conditional && self.rng.bool() {
                self.program.op(i_type(0x2F, 2, SCRATCH, base, 2 << 7));
                self.log(SCRATCH);
            }
            self.test(word);
        }
    }

    fn compressed(&mut self) {
        let quadrant = self.rng.u32(..3);
        let word = self.word(0xFFFF_0003, quadrant);
        let wide_shift = field(word, 12, 1) == 1;
        match (quadrant, word >> 13) {
            (1, 1 | 5 | 6 | 7) => return,
            (2, 4) if field(word, 2, 5) == 0 => return,
            // Shifts by 32 or more are left to custom extensions, and QEMU takes them as hints.
            (2, 0) if wide_shift => return,
            (1, 4) if wide_shift && field(word, 11, 1) == 0 => return,
            (0, 1..) => self.point_into_data(registers_of(word)[1], 1),
            (2, 2 | 6) => self.point_into_data(2, 1),
            _ => registers_of(word).into_iter().for_each(|register| self.load_any(register)),
        }
        self.test(word);
    }

    /// A jump or branch in the middle of a field of increments, whose count tells where it landed.
    fn control(&mut self) {
        const REACH: u32 = 4096;
        const COUNT: u32 = SCRATCH << 7 | 1 << 2 | 1;
        // Exactly one of the offset's bits 3 and 4 is set, which keeps the target clear of the instruction.
        let one = self.rng.bool();
        let either = |three: u32, four: u32| (1 << three | 1 << four, 1 << if one { three } else { four });
        let ((offset_mask, offset), mask, bits) = match self.rng.u8(..6) {
            0 => (either(5, 11), 0xFFFF_6003, 0x2001),
            1 => (either(10, 11), 0xFFFF_C003, 0xC001),
            2 => (either(23, 24), 0x800F_F07F, self.pick(&[0, 0x800F_F000]) | JAL),
            3 => (either(23, 24), 0x707F, JALR),
            _ => (either(10, 11), 0x7F, 0x63),
        };
        let word = self.word(mask | offset_mask, bits | offset);
        let [_, rs1, rs2] = registers_of(word);
        [rs1, rs2].into_iter().for_each(|register| self.load_any(register));
        if bits == JALR {
            if rs1 == 0 {
                return;
            }
            self.program.li(rs1, self.program.here() + 8 + 8 + 4 + REACH + 4);
        }
        let field = |program: &mut Program| (0..REACH / 2).for_each(|_| _ = program.op(COUNT));
        self.program.li(SCRATCH, 0).op(jump(4 + REACH + 4));
        field(&mut self.program);
        self.program.op(jump(4 + 4 + REACH));
        self.place(word);
        field(&mut self.program);
        [SCRATCH, 1, registers_of(word)[0]].into_iter().for_each(|register| self.log(register));
    }

    /// An access, or a privileged instruction, in U mode under random PMP entries over the data.
    fn protection(&mut self) {
        let mut configs = [0u8; 8];
        for entry in 0..7 {
            let page = (DATA >> 2) + self.rng.u32(..PAGES) * 1024;
            let mode = if entry == 0 { self.pick(&[0, 3]) } else { self.pick(&[0, 1, 3]) };
            // The bottom of a range ignores the bits below the grain, and QEMU's grain is finer.
            let mode = if mode == 1 && configs[entry.max(1) - 1] >> 3 == 3 { 0 } else { mode };
            let size = if mode == 3 { self.pick(&[0x1FF, 0x3FF, 0x7FF]) } else { 0 };
            configs[entry] = (mode << 3 | self.pick(&[0, 1, 3, 5, 7])) as u8;
            self.program.set_csr(PMPADDR + entry as u32, page & !(2 * size) | size);
        }
        configs[7] = 0x1C;
        self.program.set_csr(PMPADDR + 7, RAM_BASE >> 2 | 0xF_FFFF);
        for (index, &word) in (0..).zip(configs.as_chunks().0) {
            self.program.set_csr(PMPCFG + index, u32::from_le_bytes(word));
        }
        self.point_into_data(5, 4);
        let word =
            self.pick(&[lw(6, 5), lw(6, 5), sw(6, 5), sw(6, 5), MRET, WFI, SFENCE_VMA, csr_read(6, MEPC)]);
        self.program.op(SFENCE_VMA).enter_user_mode();
        self.place(word);
        self.program.op(ECALL);
        self.log(6);
    }

    fn add_case(&mut self) {
        match self.rng.u32(..200) {
            0 => self.control(),
            1..4 => self.protection(),
            4..10 => self.atomic(),
            10..50 => self.memory(),
            50..90 => self.compressed(),
            _ => self.arithmetic(),
        }
        if self.rng.bool() {
            self.program.op(C_NOP);
        }
        // The log names the case that each stretch of it belongs to.
        self.program.li(SCRATCH, self.latest);
        self.log(SCRATCH);
    }
}

/// The program and its data, with `ending` as its last instructions.
fn image(generator: &Generator, ending: impl FnOnce(&mut Program)) -> Program {
    let mut program = generator.program.clone();
    ending(&mut program);
    assert!(program.here() < DATA);
    program.bytes.resize((DATA - RAM_BASE) as usize, 0);
    let mut rng = generator.rng.clone();
    program.bytes.extend((DATA..LOG).map(|_| rng.u8(..)));
    program.bytes.resize((DATA + COMPARED - RAM_BASE) as usize, 0);
    program
}

fn run_in_qemu(generator: &Generator) -> Vec<u8> {
    const ARGUMENTS: u32 = DATA + COMPARED;
    const OPEN: u32 = 1;
    const WRITE: u32 = 5;
    const EXIT: u32 = 0x18;
    let call = |program: &mut Program, number: u32, argument: u32| {
        // The three instructions of a semihosting call have to share a page.
        while !program.here().is_multiple_of(16) {
            program.op(C_NOP);
        }
        program.li(10, number).li(11, argument).op(0x01F0_1013).op(0x0010_0073).op(0x4070_5013);
    };
    let program = image(generator, |program| {
        let name = ARGUMENTS + 12;
        program.store(name, u32::from_le_bytes(*b"log\0"));
        program.store(ARGUMENTS, name).store(ARGUMENTS + 4, 5).store(ARGUMENTS + 8, 3);
        call(program, OPEN, ARGUMENTS);
        program.at(ARGUMENTS, sw(10, 0)).store(ARGUMENTS + 4, DATA).store(ARGUMENTS + 8, COMPARED);
        call(program, WRITE, ARGUMENTS);
        call(program, EXIT, 0x2_0026);
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("image"), program.bytes).unwrap();
    let status = Command::new(env!("HELLCAT_QEMU"))
        .args([
            "-M",
            "none",
            "-cpu",
            CPU,
            "-m",
            "1040M",
            "-display",
            "none",
            "-audio",
            "none",
            "-semihosting",
        ])
        .args(["-device", &format!("loader,file=image,addr={RAM_BASE},cpu-num=0,force-raw=on")])
        .current_dir(&folder)
        .status()
        .expect("QEMU is where HELLCAT_QEMU says");
    assert!(status.success());
    std::fs::read(folder.path().join("log")).unwrap()
}

#[test]
fn the_core_agrees_with_qemu_on_random_instruction_streams() {
    for seed in 0..4 {
        let mut generator = Generator::new(seed);
        (0..CASES).for_each(|_| generator.add_case());
        let machine = image(&generator, |program| _ = program.op(WFI)).run().unwrap();
        assert_eq!(machine.pc(), generator.program.here() + 4, "the program runs to its end");
        assert!(
            (LOG + 4 * CASES as u32..DATA + COMPARED).contains(&machine.registers()[LOG_POINTER as usize])
        );

        let words = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>()
        };
        let (ours, theirs) =
            (words(machine.peek(DATA, COMPARED as usize).unwrap()), words(&run_in_qemu(&generator)));
        let log = (LOG - DATA) as usize / 4;
        if let Some(index) = (log..ours.len()).find(|&index| ours[index] != theirs[index]) {
            let around = index.saturating_sub(4)..index + 6;
            panic!(
                "seed {seed}: the model logs {:08x?}, and QEMU {:08x?}",
                &ours[around.clone()],
                &theirs[around]
            );
        }
        assert!(ours == theirs, "seed {seed}: the data differs");
    }
}
