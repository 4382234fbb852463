//! The live view's side of KiCad's API, against a stand-in. `../kicad.rs` has the real one.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use hellcat::vector::kicad::client::{self, Client};
use hellcat::vector::kicad::editor;
use hellcat::vector::kicad::layout::{Object, Shape};
use hellcat::vector::kicad::pool::Pool;
use hellcat::vector::kicad::protobuf::Message;

/// Items by their ids.
type Board = BTreeMap<String, Message>;

/// Serves one client for so many requests, and returns the commands that it got and the board.
fn stand_in(
    socket: &Path,
    open: PathBuf,
    mut board: Board,
    requests: usize,
) -> JoinHandle<(Vec<String>, Board)> {
    std::fs::remove_file(socket).ok();
    let listener = UnixListener::bind(socket).unwrap();
    thread::spawn(move || {
        let (mut stream, mut greeting, mut commands) = (listener.accept().unwrap().0, [0; 8], Vec::new());
        stream.read_exact(&mut greeting).unwrap();
        assert_eq!(greeting, client::REQUESTER);
        stream.write_all(&client::REPLIER).unwrap();
        let project = Message::new().with(2, open.parent().unwrap().to_str().unwrap());
        let document = Message::new().with(4, open.file_name().unwrap().to_str().unwrap()).with(5, project);
        while commands.len() < requests
            && let Ok(request) = client::receive(&mut stream)
        {
            let (name, arguments) = (request.get(2).get(1).as_text(), request.get(2).get(2));
            let command = name.strip_prefix("type.googleapis.com/kiapi.common.commands.").unwrap();
            assert!(command == "GetOpenDocuments" || arguments.get(1).get(1) == document);
            let mut answer = Message::new();
            match command {
                "GetOpenDocuments" => answer = answer.with(1, &document),
                "GetItems" => answer = answer.with_all(3, board.values().cloned()),
                "DeleteItems" => arguments.all(2).for_each(|id| _ = board.remove(&id.get(1).as_text())),
                _ => {
                    for item in arguments.all(2) {
                        let is_new = board.insert(item.get(2).get(1).get(1).as_text(), item).is_none();
                        assert_eq!(is_new, command == "CreateItems");
                    }
                }
            }
            commands.push(command.into());
            let reply = Message::new().with(2, Message::new().number(1, 1)).with(3, answer.named("answer"));
            client::send(&mut stream, &reply).unwrap();
        }
        (commands, board)
    })
}

fn tracks(places: &[i32]) -> Vec<Object> {
    places.iter().map(|&x| Object { shape: Shape::Track, at: [x, 0], end: [x, 9], width: 200 }).collect()
}

#[test]
fn messages_are_protocol_buffers() {
    let message = Message::new().number(1, 150).with(2, "hi").number(3, -1);
    assert_eq!(message.0, b"\x08\x96\x01\x12\x02hi\x18\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01");
    assert_eq!([1, 3, 4].map(|field| message.get(field).as_number()), [150, -1, 0]);
    assert_eq!(Message(message.0[..6].into()).all(2).count(), 0);
}

#[test]
fn only_what_changed_is_moved() {
    let mut pool = Pool::default();
    let mut arrange = |places: &[i32]| -> Vec<_> {
        pool.arrange(&tracks(places))
            .iter()
            .map(|change| (change.slot, change.is_new, change.is_parked))
            .collect()
    };
    assert_eq!(arrange(&[1, 2, 2]).len(), 3);
    assert_eq!(arrange(&[2, 1, 2]), []);
    assert_eq!(arrange(&[2, 1]), [(2, false, true)]);
    assert_eq!(arrange(&[2, 5]), [(0, false, false)]);
    assert_eq!(arrange(&[2, 5, 6, 7]), [(2, false, false), (3, true, false)]);
}

#[test]
fn either_side_may_start_first_or_quit() {
    let folder = tempfile::tempdir().unwrap();
    let (socket, path) = (folder.path().join("socket"), editor::prepare(folder.path()).unwrap());
    assert!(Client::connect(&socket, &path).is_err());

    let theirs = Message::new().with(1, Message::new().with(1, "theirs")).named("board.types.Track");
    let kicad = stand_in(&socket, path.clone(), Board::from([("theirs".into(), theirs)]), 4);
    let (mut client, mut pool) = (Client::connect(&socket, &path).unwrap(), Pool::default());
    for places in [[1, 2], [1, 2], [1, 3]] {
        client.apply(&pool.arrange(&tracks(&places))).unwrap();
    }
    let (commands, board) = kicad.join().unwrap();
    assert_eq!(commands, ["GetOpenDocuments", "GetItems", "CreateItems", "UpdateItems"]);
    let places: Vec<_> = board.values().map(|item| item.get(2).get(2).get(1).as_number()).collect();
    assert_eq!(places, [1000, 3000, 0]);
    assert!(client.apply(&pool.arrange(&[])).is_err());

    let kicad = stand_in(&socket, path.clone(), board, usize::MAX);
    drop(Client::connect(&socket, &path).unwrap());
    assert_eq!(kicad.join().unwrap().1.into_keys().collect::<Vec<_>>(), ["theirs"]);
}

#[test]
fn another_design_is_left_alone_even_if_it_has_the_same_name() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours", "theirs"].map(|name| editor::prepare(&folder.path().join(name)).unwrap());
    let socket = folder.path().join("socket");
    let kicad = stand_in(&socket, theirs, Board::new(), usize::MAX);
    assert!(Client::connect(&socket, &ours).err().unwrap().to_string().starts_with("open "));
    assert_eq!(kicad.join().unwrap().0, ["GetOpenDocuments"]);
}
