use super::Board;

tests!(on_board: the_alarm_keeps_time, the_display_flips_at_each_blank, the_speaker_keeps_its_rate, the_card_keeps_a_file);

async fn the_alarm_keeps_time(board: &Board) {
    let start = board.runner.now_ms();
    board.succeeds("sleep 200").await;
    let took = board.runner.now_ms() - start;
    assert!((200..215).contains(&took), "{took} ms");
}

async fn the_display_flips_at_each_blank(board: &Board) {
    board.succeeds("display").await;
}

async fn the_speaker_keeps_its_rate(board: &Board) {
    board.succeeds("audio").await;
}

async fn the_card_keeps_a_file(board: &Board) {
    board.succeeds("files").await;
}
