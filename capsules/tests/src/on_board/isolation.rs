//! Each misdeed is done beside a bystander, which must keep its memory and its time.

use alloc::vec::Vec;

use kernel::ProcessId;
use kernel::loader::LoadError;
use kernel::process::{Cause, Ending};
use kernel::tbf::{HEADER_ROOM, write_header};

use super::{Board, ending, with_address};

tests!(
    on_board: the_kernel_s_memory_is_closed,
    devices_are_closed,
    a_neighbour_s_memory_is_closed,
    its_own_code_and_grants_are_protected,
    privileged_instructions_fault,
    cache_instructions_fault,
    an_endless_loop_is_preempted_and_closed,
    a_stack_overflow_is_called_that,
    running_out_of_grant_space_is_an_error,
    only_its_own_memory_can_be_shared,
    display_dma_outlasts_any_misdeed,
    audio_dma_outlasts_any_misdeed,
    card_dma_outlasts_any_misdeed,
    ram_is_clean_for_the_next_process,
    registers_are_clean_for_the_next_process,
    another_app_s_folder_is_closed,
);

/// The PLIC on one board and the UART on the other.
const DEVICE: usize = 0x1000_0000;

/// The bystander wakes every 5 ms, and may wait for one slice of the app in front and one long system call.
const MOST_LATE_MS: usize = 20;

/// Runs `misdeed` with the address of the bystander's memory.
async fn beside_bystander(board: &Board, misdeed: impl AsyncFnOnce(usize)) {
    let bystander = board.start("bystander");
    let [address, _] = board.mail_from(bystander).await;
    misdeed(address).await;
    board.runner.sleep_ms(40).await;
    let [_, late_ms] = board.mail_from(bystander).await;
    assert!(late_ms <= MOST_LATE_MS, "the bystander was {late_ms} ms late");
}

/// Runs a role that must fault, and returns the cause and the address.
async fn fault(board: &Board, role: &str) -> (Cause, usize) {
    match ending(board.start(role)).await {
        Ending::Faulted(fault) => (fault.cause, fault.address),
        other => panic!("`{role}` {other}"),
    }
}

async fn is_closed(board: &Board, address: usize) {
    for (role, cause) in [("read", Cause::Read), ("write", Cause::Write), ("jump", Cause::Execute)] {
        assert_eq!(fault(board, &with_address(role, address)).await, (cause, address));
    }
}

async fn the_kernel_s_memory_is_closed(board: &Board) {
    let on_stack = 0_u32;
    let addresses = [board.kernel as *const _ as usize, &raw const on_stack as usize, super::with_address as *const () as usize & !3];
    beside_bystander(board, async |_| {
        for address in addresses {
            is_closed(board, address).await;
        }
    })
    .await;
}

async fn devices_are_closed(board: &Board) {
    beside_bystander(board, async |_| is_closed(board, DEVICE).await).await;
}

async fn a_neighbour_s_memory_is_closed(board: &Board) {
    beside_bystander(board, async |address| {
        is_closed(board, address).await;
        let (cause, _) = fault(board, &with_address("zero-line", address)).await;
        assert!(matches!(cause, Cause::Write | Cause::IllegalInstruction));
    })
    .await;
}

async fn its_own_code_and_grants_are_protected(board: &Board) {
    beside_bystander(board, async |_| {
        for (role, cause) in [
            ("write code", Cause::Write),
            ("jump stack", Cause::Execute),
            ("read grants", Cause::Read),
            ("write grants", Cause::Write),
            ("read above-break", Cause::Read),
        ] {
            assert_eq!(fault(board, role).await.0, cause, "{role}");
        }
    })
    .await;
}

/// Starts a process of these instructions.
fn start_code(board: &Board, code: &[u32]) -> ProcessId {
    let header = write_header("code", (HEADER_ROOM + 4 * code.len()) as u32, HEADER_ROOM as u32, 0, 0);
    let binary: Vec<u8> = header.into_iter().chain(code.iter().flat_map(|word| word.to_le_bytes())).collect();
    board.kernel.load(&binary).unwrap().start("").unwrap()
}

async fn are_illegal(board: &Board, instructions: &[(&str, u32)]) {
    beside_bystander(board, async |_| {
        for &(name, instruction) in instructions {
            let Ending::Faulted(fault) = ending(start_code(board, &[instruction])).await else { panic!("{name}") };
            assert_eq!((fault.cause, fault.pc - fault.base), (Cause::IllegalInstruction, HEADER_ROOM), "{name}");
        }
    })
    .await;
}

async fn privileged_instructions_fault(board: &Board) {
    let instructions = [
        ("csrr a0, mstatus", 0x3000_2573),
        ("csrw pmpcfg0, zero", 0x3A00_1073),
        ("csrw satp, zero", 0x1800_1073),
        ("mret", 0x3020_0073),
        ("sret", 0x1020_0073),
        ("wfi", 0x1050_0073),
        ("sfence.vma", 0x1200_0073),
        ("fmv.x.w a0, f0", 0xE000_0553),
        ("vsetivli zero, 0, e8", 0xC000_7057),
    ];
    are_illegal(board, &instructions).await;
}

async fn cache_instructions_fault(board: &Board) {
    let instructions = [
        ("cbo.inval (a0)", 0x0005_200F),
        ("cbo.flush (a0)", 0x0025_200F),
        ("th.dcache.iall", 0x0020_000B),
        ("th.dcache.call", 0x0010_000B),
        ("th.dcache.ipa a0", 0x02A5_000B),
        ("th.icache.iall", 0x0100_000B),
    ];
    are_illegal(board, &instructions).await;
}

async fn an_endless_loop_is_preempted_and_closed(board: &Board) {
    beside_bystander(board, async |_| {
        for (role, ms) in [("spin", 100), ("spin-in-syscalls", 100), ("spin-in-the-kernel", 1200)] {
            let hog = board.start(role);
            board.runner.sleep_ms(ms).await;
            board.kernel.close(hog);
            assert_eq!(hog.ending(), Some(Ending::Closed));
        }
    })
    .await;
}

async fn a_stack_overflow_is_called_that(board: &Board) {
    beside_bystander(board, async |_| {
        for role in ["recurse", "huge-frame"] {
            assert_eq!(fault(board, role).await.0, Cause::StackOverflow, "{role}");
        }
    })
    .await;
}

async fn running_out_of_grant_space_is_an_error(board: &Board) {
    beside_bystander(board, async |_| board.succeeds("exhaust-grants").await).await;
}

async fn only_its_own_memory_can_be_shared(board: &Board) {
    beside_bystander(board, async |neighbour| {
        for address in [neighbour, board.kernel as *const _ as usize & !63, DEVICE] {
            board.succeeds(&with_address("share", address)).await;
        }
    })
    .await;
}

/// The app takes its buffers back and moves its break while the device works, and then dies. The next app
/// gets its memory, and watches that nothing more arrives there.
async fn dies_during(board: &Board, role: &str) {
    beside_bystander(board, async |_| {
        let free = board.kernel.free_memory();
        assert_eq!(fault(board, role).await, (Cause::Write, 0));
        let at_once = board.start_behind("watch-ram");
        assert_eq!(ending(at_once).await, Ending::Exited(0));
        capsules_core::test_runner::until(|| (board.kernel.free_memory() == free).then_some(())).await;
        board.succeeds("watch-ram").await;
    })
    .await;
}

async fn display_dma_outlasts_any_misdeed(board: &Board) {
    dies_during(board, "abuse-display").await;
    board.succeeds("display").await;
}

async fn audio_dma_outlasts_any_misdeed(board: &Board) {
    dies_during(board, "abuse-audio").await;
    board.succeeds("audio").await;
}

async fn card_dma_outlasts_any_misdeed(board: &Board) {
    board.succeeds("files").await;
    dies_during(board, "abuse-card").await;
    board.succeeds("files").await;
}

async fn ram_is_clean_for_the_next_process(board: &Board) {
    beside_bystander(board, async |_| {
        let mut places = [0; 2];
        for (role, place) in ["litter", "watch-ram"].into_iter().zip(&mut places) {
            let process = board.start(role);
            assert_eq!(ending(process).await, Ending::Exited(0));
            *place = board.mail[process.slot()].get().unwrap()[0];
            board.runner.sleep_ms(1).await;
        }
        assert_eq!(places[0], places[1], "the two did not get the same memory");
    })
    .await;
}

async fn registers_are_clean_for_the_next_process(board: &Board) {
    const ECALL: u32 = 0x73;
    let (a0, a1, a4) = (10, 11, 14);
    let load = |register: u32, value: u32| value << 20 | register << 7 | 0x13;
    let or_into_a1 = |register: u32| register << 20 | a1 << 15 | 6 << 12 | a1 << 7 | 0x33;
    let exit = [load(a0, 0), load(a4, 6), ECALL];
    let litter: Vec<_> = (1..32).map(|register| load(register, 0x555)).chain(exit).collect();
    // The arguments and the stack pointer aside, all are zero at the start, and still so after a command.
    let others = (1..32).filter(|register| ![2, 10, 11, 12, 13, 14].contains(register)).map(or_into_a1);
    let inspect: Vec<_> = [load(a0, 1), load(a1, 0), load(a4, 2), ECALL].into_iter().chain(others).chain(exit).collect();
    beside_bystander(board, async |_| {
        let first = start_code(board, &litter);
        assert_eq!(ending(first).await, Ending::Exited(0x555));
        board.runner.sleep_ms(1).await;
        let second = start_code(board, &inspect);
        assert_eq!((second.slot(), ending(second).await), (first.slot(), Ending::Exited(0)));
    })
    .await;
}

async fn another_app_s_folder_is_closed(board: &Board) {
    beside_bystander(board, async |_| {
        for (name, role) in [("neighbourly", "keep-secret"), ("neighbour", "pry"), ("neighbourly", "check-secret")] {
            assert_eq!(ending(board.start_as(name, role).unwrap()).await, Ending::Exited(0), "{role}");
        }
        assert_eq!(board.start_as("Test-App", "files").err(), Some(LoadError::NameTaken));
    })
    .await;
}
