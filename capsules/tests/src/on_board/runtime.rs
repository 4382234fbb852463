use kernel::process::Ending;

use super::{Board, ending};

tests!(
    on_board: an_app_relocates_itself_anywhere,
    the_heap_is_as_large_as_it_says,
    cbo_zero_works_if_the_kernel_says_so,
    a_panic_ends_only_the_app,
    busy_processes_share_the_core,
);

async fn an_app_relocates_itself_anywhere(board: &Board) {
    let copies = [(); 3].map(|()| board.start("runtime one  \"two words\" -3"));
    for copy in copies {
        assert_eq!(ending(copy).await, Ending::Exited(0));
    }
}

async fn the_heap_is_as_large_as_it_says(board: &Board) {
    board.succeeds("heap").await;
}

async fn cbo_zero_works_if_the_kernel_says_so(board: &Board) {
    board.succeeds("cbo-zero").await;
}

async fn a_panic_ends_only_the_app(board: &Board) {
    assert_eq!(ending(board.start("no-such-role")).await, Ending::Exited(101));
}

async fn busy_processes_share_the_core(board: &Board) {
    let processes = [board.start_behind("count"), board.start_behind("count"), board.start("count")];
    board.runner.sleep_ms(400).await;
    let [first, second, front] = processes.map(|process| board.mail[process.slot()].get().unwrap()[0]);
    assert!(first.abs_diff(second) < first / 4, "{first} and {second}");
    assert!((6 * first..10 * first).contains(&front), "{front} in front, {first} behind");
}
