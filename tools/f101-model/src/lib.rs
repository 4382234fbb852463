//! A strict model of the Allwinner F101 on the YuzukiNeko board.
