//! Carries the game's link over the serial port.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::cell::RefCell;

use doom_game::Link;
use libtock::serial::Serial;
use libtock::time::{self, Duration};

/// How long a board that quits goes on saying so.
const FAREWELL: Duration = Duration::from_millis(200);

struct Port {
    serial: Serial,
    link: Link,
    outgoing: Vec<u8>,
}

/// A handle, since the others' turns are passed on from wherever the process waits.
#[derive(Clone, Default)]
pub struct Ring(Rc<RefCell<Option<Box<Port>>>>);

impl Ring {
    pub fn open(&self) -> libtock::Result<Link> {
        self.0.take();
        let serial = Serial::open(link::BAUD)?;
        let link = Link::new(link::Link::new(time::now().as_nanos() as u64).into());
        self.0.replace(Some(Box::new(Port { serial, link: link.clone(), outgoing: Vec::new() })));
        Ok(link)
    }

    /// Takes in what has come, and sends what is due. The port closes once the game has dropped its link.
    #[inline]
    pub fn serve(&self) {
        self.0.borrow_mut().take_if(|port| Rc::strong_count(&port.link) == 1 || port.serve().is_err());
    }

    /// When to serve it again, unless an event comes first.
    pub fn deadline(&self) -> Option<Duration> {
        let mut port = self.0.borrow_mut();
        let port = port.as_mut()?;
        if port.serial.is_writing() { None } else { port.link.borrow().deadline() }
    }

    /// Tells the others that this board is out of the game, and closes the port.
    pub fn close(&self) {
        let Some(mut port) = self.0.take() else { return };
        if port.link.borrow_mut().lockstep().map(|game| game.leave()).is_some() {
            let end = time::now() + FAREWELL;
            while time::now() < end {
                time::serve_until(time::now() + FAREWELL / 20, || _ = port.serve());
            }
        }
    }
}

impl Port {
    #[inline(never)]
    fn serve(&mut self) -> libtock::Result<()> {
        let (now, mut link, mut buffer) = (time::now(), self.link.borrow_mut(), [0; 128]);
        loop {
            let bytes = self.serial.read(&mut buffer)?;
            link.receive(now, bytes);
            if bytes.len() < buffer.len() {
                break;
            }
        }
        if !self.serial.is_writing() {
            link.transmit(now, &mut self.outgoing);
        }
        if !self.outgoing.is_empty() {
            self.serial.write_with(|bytes| bytes.append(&mut self.outgoing))?;
        }
        Ok(())
    }
}
