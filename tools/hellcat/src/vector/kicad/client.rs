//! KiCad's IPC API: the messages of `kiapi.common`, as requests and replies of NNG on a Unix socket.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::items::{ID_PREFIX, item};
use super::pool::Change;
use super::protobuf::Message;

pub const REQUESTER: [u8; 8] = *b"\0SP\0\0\x30\0\0";
pub const REPLIER: [u8; 8] = *b"\0SP\0\0\x31\0\0";
const LONGEST_PACKET: u64 = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
/// One request is under way at a time, so all have the same number. Its top bit must be set.
const REQUEST_ID: [u8; 4] = [0x80, 0, 0, 1];

const OK: i64 = 1;
const BOARDS: i64 = 3;
const FOOTPRINTS_TRACKS_AND_VIAS: [i64; 3] = [1, 11, 12];

pub fn send(stream: &mut UnixStream, message: &Message) -> Result<()> {
    let len = (REQUEST_ID.len() + message.0.len()) as u64;
    Ok(stream.write_all(&[&[1][..], &len.to_be_bytes(), &REQUEST_ID, &message.0].concat())?)
}

pub fn receive(stream: &mut UnixStream) -> Result<Message> {
    let mut header = [0; 9];
    stream.read_exact(&mut header).context("it does not answer")?;
    let [_, len @ ..] = header;
    ensure!(u64::from_be_bytes(len) <= LONGEST_PACKET, "its answer is too long");
    let mut packet = vec![0; u64::from_be_bytes(len) as usize];
    stream.read_exact(&mut packet).context("its answer breaks off")?;
    Ok(Message(packet.strip_prefix(&REQUEST_ID).context("it answers another request")?.into()))
}

/// A KiCad in which the live board is open.
pub struct Client {
    stream: UnixStream,
    /// Names that board in every request, so that none can apply to a design that is opened later.
    board: Message,
}

impl Client {
    /// Also takes away what an earlier run left on the board.
    pub fn connect(socket: &Path, board: &Path) -> Result<Self> {
        let mut stream = UnixStream::connect(socket).context("it is not listening")?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(&REQUESTER)?;
        let mut greeting = [0; 8];
        stream.read_exact(&mut greeting).context("it does not answer")?;
        ensure!(greeting == REPLIER, "something else listens on {}", socket.display());

        let mut client = Self { stream, board: Message::new() };
        let is_ours = |document: &Message| {
            let path = Path::new(&document.get(5).get(2).as_text()).join(document.get(4).as_text());
            path.canonicalize().is_ok_and(|path| board.canonicalize().is_ok_and(|board| board == path))
        };
        let open = client.call("GetOpenDocuments", Message::new().number(1, BOARDS))?;
        client.board =
            open.all(1).find(is_ours).with_context(|| format!("open {} in it", board.display()))?;
        client.clear()?;
        Ok(client)
    }

    pub fn call(&mut self, command: &str, arguments: Message) -> Result<Message> {
        let header = Message::new().with(2, "hellcat");
        let request =
            Message::new().with(1, header).with(2, arguments.named(&format!("common.commands.{command}")));
        send(&mut self.stream, &request).context("it has quit")?;
        let reply = receive(&mut self.stream)?;
        let status = reply.get(2);
        ensure!(status.get(1).as_number() == OK, "it refuses {command}: {}", status.get(2).as_text());
        Ok(reply.get(3).get(2))
    }

    fn about_items(&self) -> Message {
        Message::new().with(1, Message::new().with(1, &self.board))
    }

    /// The footprints, tracks and vias on the board.
    pub fn items(&mut self) -> Result<Vec<Message>> {
        let request =
            FOOTPRINTS_TRACKS_AND_VIAS.iter().fold(self.about_items(), |all, &kind| all.number(2, kind));
        Ok(self.call("GetItems", request)?.all(3).map(|item| item.get(2)).collect())
    }

    fn clear(&mut self) -> Result<()> {
        let ids = self.items()?.into_iter().map(|item| item.get(1));
        let ours: Vec<_> = ids.filter(|id| id.get(1).as_text().starts_with(ID_PREFIX)).collect();
        if !ours.is_empty() {
            self.call("DeleteItems", self.about_items().with_all(2, ours))?;
        }
        Ok(())
    }

    /// Mostly this is one request, which KiCad takes as one edit and shows by itself.
    pub fn apply(&mut self, changes: &[Change]) -> Result<()> {
        for (command, is_new) in [("CreateItems", true), ("UpdateItems", false)] {
            let items: Vec<_> = changes.iter().filter(|change| change.is_new == is_new).map(item).collect();
            if items.is_empty() {
                continue;
            }
            for status in
                self.call(command, self.about_items().with_all(2, items))?.all(3).map(|it| it.get(1))
            {
                ensure!(status.get(1).as_number() == OK, "it refuses an object: {}", status.get(2).as_text());
            }
        }
        Ok(())
    }
}
