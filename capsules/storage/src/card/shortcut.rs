//! Lets a process read between the commands of its own change to the card.
//!
//! A slow card takes seconds over a new file. The file system's driver is busy all that time, so only files whose
//! places are known can be read this way. Any other read waits for its turn.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::task::{Poll, ready};

use capsules_files::Files;
use kernel::ProcessId;
use kernel::hil::time::Alarm;

use super::disk::Disk;
use super::volume::{Run, run_at};

/// Reads come in bursts, so the next write waits this long for one more.
const LINGER_MS: u32 = 5;
/// Between two writes, so that the change does end.
const MOST_READS: u32 = 64;

pub(super) struct Known {
    pub handle: usize,
    pub len: u32,
    pub runs: Rc<[Run]>,
}

pub(super) struct Shortcut {
    owner: ProcessId,
    known: Vec<Known>,
    /// Of the read under way.
    done: usize,
    /// Since the last write.
    reads: u32,
}

impl Shortcut {
    pub fn new(owner: ProcessId, known: Vec<Known>) -> Self {
        Self { owner, known, done: 0, reads: 0 }
    }

    /// Ready when the next write may start.
    pub fn poll(&mut self, disk: &Disk, files: &Files, alarm: &dyn Alarm) -> Poll<()> {
        if self.reads < MOST_READS {
            if ready!(self.poll_read(disk, files)) {
                self.reads += 1;
                alarm.set_alarm_in_ms(LINGER_MS);
            }
            if alarm.is_armed() {
                return Poll::Pending;
            }
        }
        self.reads = 0;
        Poll::Ready(())
    }

    /// Tells whether there was a read that it could carry out.
    fn poll_read(&mut self, disk: &Disk, files: &Files) -> Poll<bool> {
        let Some(read) = files.overtaking_read(self.owner) else { return Poll::Ready(false) };
        let Some(file) = self.known.iter().find(|file| file.handle == read.file) else {
            return Poll::Ready(false);
        };
        let len = read.len.min(file.len.saturating_sub(read.offset) as usize);
        let mut outcome = Ok(len);
        while self.done < len && outcome.is_ok() {
            let offset = read.offset + self.done as u32;
            let Some((Some(place), left)) = run_at(&file.runs, offset) else { return Poll::Ready(false) };
            match ready!(disk.poll_read(place, left.min(len - self.done), |piece| read.put(self.done, piece)))
            {
                Ok(len) => self.done += len,
                Err(error) => outcome = Err(error),
            }
        }
        self.done = 0;
        read.finish(outcome);
        Poll::Ready(true)
    }
}
