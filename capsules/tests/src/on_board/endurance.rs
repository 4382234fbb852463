use capsules_core::test_runner::until;

use super::Board;

tests!(on_board: a_million_random_calls_do_not_panic_the_kernel, a_thousand_restarts_leak_nothing);

async fn a_million_random_calls_do_not_panic_the_kernel(board: &Board) {
    board.runner.allow_ms(120_000);
    board.succeeds("fuzz 1000000").await;
    for role in ["display", "audio", "files"] {
        board.succeeds(role).await;
    }
}

/// Each run ends with its alarm set, a file open and sound queued, and now and then with a frame on the panel.
async fn a_thousand_restarts_leak_nothing(board: &Board) {
    board.runner.allow_ms(120_000);
    board.start("restart 1000");
    let free = board.kernel.free_memory();
    let last = until(|| board.kernel.processes().find(|process| process.restarts() == 1000)).await;
    assert_eq!(board.kernel.free_memory(), free);
    assert_eq!(super::ending(last).await, kernel::process::Ending::Exited(0));
}
