//! A stream of records, each given as its differences from what is expected.
//!
//! A record that is as expected takes no room. For any other, there is the number of such records
//! since the last, then its words in groups of seven: a byte whose low bits tell which differ and
//! whose top bit says that another group follows, and those differences. Numbers are LEB128.

use alloc::vec::Vec;

use super::{DAMAGED, record::Record};
use crate::{Flaw, Observer, table::push};

const GROUP: usize = 7;
const MORE: u8 = 1 << GROUP;

/// One description of the format serves for writing and for reading.
pub trait Codec {
    /// Writes the record, or reads into it.
    fn sync<R: Record>(&mut self, record: &mut R, expected: R) -> Result<(), Flaw>;

    /// Writes the length of a list, or gives it the length that is read.
    fn sync_length<T: Clone>(&mut self, list: &mut Vec<T>, expected: usize, blank: &T) -> Result<(), Flaw> {
        let mut length = u16::try_from(list.len()).map_err(|_| Flaw::TooMany("things", u16::MAX.into()))?;
        self.sync(&mut length, expected as u16)?;
        list.try_reserve_exact(usize::from(length).saturating_sub(list.len()))
            .map_err(|_| Flaw::OutOfMemory)?;
        list.resize(length.into(), blank.clone());
        Ok(())
    }

    /// Each record is expected to be like the one before it.
    fn sync_run<R: Record>(&mut self, records: &mut [R], mut previous: R) -> Result<(), Flaw> {
        for record in records {
            self.sync(record, previous)?;
            previous = record.clone();
        }
        Ok(())
    }

    fn sync_list<R: Record>(&mut self, list: &mut Vec<R>, blank: R) -> Result<(), Flaw> {
        self.sync_length(list, 0, &blank)?;
        self.sync_run(list, blank)
    }
}

/// Makes small numbers of small differences of either sign, and of whole map units.
fn fold(difference: i32) -> u64 {
    let is_whole = difference.trailing_zeros() >= 16;
    let value = if is_whole { difference >> 16 } else { difference };
    u64::from((value << 1 ^ value >> 31) as u32) << 1 | u64::from(is_whole)
}

fn unfold(number: u64) -> i32 {
    let zigzag = (number >> 1) as u32;
    ((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)) << if number & 1 != 0 { 16 } else { 0 }
}

pub struct Writer<'a> {
    bytes: &'a mut Vec<u8>,
    observer: &'a mut dyn Observer,
    as_expected: u64,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, observer: &'a mut dyn Observer) -> Self {
        Self { bytes, observer, as_expected: 0 }
    }

    pub fn finish(mut self) -> Result<(), Flaw> {
        self.number(self.as_expected)
    }

    fn number(&mut self, mut number: u64) -> Result<(), Flaw> {
        while number >= MORE.into() {
            push(self.bytes, number as u8 | MORE)?;
            number >>= GROUP;
        }
        Ok(push(self.bytes, number as u8)?)
    }
}

impl Codec for Writer<'_> {
    fn sync<R: Record>(&mut self, record: &mut R, expected: R) -> Result<(), Flaw> {
        self.observer.keep_alive();
        if *record == expected {
            self.as_expected += 1;
            return Ok(());
        }
        self.differences(record, &expected)
    }
}

impl Writer<'_> {
    /// Its words are off the stack again before the observer is called.
    #[inline(never)]
    fn differences<R: Record>(&mut self, record: &R, expected: &R) -> Result<(), Flaw> {
        let mut differences = record.words();
        differences
            .iter_mut()
            .zip(&expected.words())
            .for_each(|(word, expected)| *word = word.wrapping_sub(*expected));
        let Some(last) = differences.iter().rposition(|&difference| difference != 0) else {
            self.as_expected += 1;
            return Ok(());
        };
        let skipped = core::mem::take(&mut self.as_expected);
        self.number(skipped)?;
        for (index, group) in differences[..=last].chunks(GROUP).enumerate() {
            let mask = group.iter().rfold(0, |mask, &difference| mask << 1 | u8::from(difference != 0));
            push(self.bytes, if index < last / GROUP { mask | MORE } else { mask })?;
            group
                .iter()
                .filter(|&&difference| difference != 0)
                .try_for_each(|&each| self.number(fold(each)))?;
        }
        Ok(())
    }
}

pub struct Reader<'a> {
    bytes: &'a mut dyn Iterator<Item = u8>,
    as_expected: Option<u64>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a mut dyn Iterator<Item = u8>) -> Self {
        Self { bytes, as_expected: None }
    }

    fn byte(&mut self) -> Result<u8, Flaw> {
        self.bytes.next().ok_or(DAMAGED)
    }

    fn number(&mut self) -> Result<u64, Flaw> {
        let mut number = 0;
        for shift in (0..35).step_by(GROUP) {
            let byte = self.byte()?;
            number |= u64::from(byte & !MORE) << shift;
            if byte & MORE == 0 {
                return Ok(number);
            }
        }
        Err(DAMAGED)
    }
}

impl Codec for Reader<'_> {
    fn sync<R: Record>(&mut self, record: &mut R, expected: R) -> Result<(), Flaw> {
        *record = expected;
        self.as_expected = self.as_expected.map_or_else(|| self.number(), Ok)?.checked_sub(1);
        if self.as_expected.is_some() {
            return Ok(());
        }
        let mut words = record.words();
        for group in words.chunks_mut(GROUP) {
            let mask = self.byte()?;
            for (_, word) in group.iter_mut().enumerate().filter(|(bit, _)| mask >> bit & 1 != 0) {
                *word = word.wrapping_add(unfold(self.number()?));
            }
            if mask & MORE == 0 {
                break;
            }
        }
        record.assign(&words).ok_or(DAMAGED)
    }
}
