//! The two kinds of Protocol Buffers field that KiCad is spoken to with: numbers and runs of bytes.

const NUMBER: u64 = 0;
const BYTES: u64 = 2;

/// An encoded message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(pub Vec<u8>);

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Message {
    pub fn new() -> Self {
        Self::default()
    }

    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn number(self, field: u64, value: i64) -> Self {
        self.varint(field << 3 | NUMBER).varint(value as u64)
    }

    /// Adds a text or another message.
    pub fn with(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | BYTES).varint(value.as_ref().len() as u64);
        message.0.extend(value.as_ref());
        message
    }

    pub fn with_all(self, field: u64, values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().fold(self, |message, value| message.with(field, value))
    }

    /// Wraps it in a `google.protobuf.Any`. The name is that of its type within `kiapi`.
    pub fn named(self, name: &str) -> Self {
        Self::new().with(1, format!("type.googleapis.com/kiapi.{name}")).with(2, self)
    }

    /// Every value of a field, up to the first damage.
    pub fn all(&self, field: u64) -> impl Iterator<Item = Self> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || take_field(&mut rest))
            .filter(move |(number, _)| *number == field)
            .map(|(_, value)| Self(value.into()))
    }

    /// A field that is absent reads as empty, or as zero.
    pub fn get(&self, field: u64) -> Self {
        self.all(field).last().unwrap_or_default()
    }

    pub fn as_number(&self) -> i64 {
        take_varint(&mut &self.0[..]).unwrap_or(0) as i64
    }

    pub fn as_text(&self) -> String {
        String::from_utf8_lossy(&self.0).into()
    }
}

fn take_varint(rest: &mut &[u8]) -> Option<u64> {
    let len = rest.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(rest.split_off(..len)?.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7F)))
}

fn take_field<'a>(rest: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let key = take_varint(rest)?;
    let len = match key & 7 {
        NUMBER => rest.iter().position(|byte| byte & 0x80 == 0)? + 1,
        BYTES => take_varint(rest)?.try_into().ok()?,
        1 => size_of::<f64>(),
        5 => size_of::<f32>(),
        _ => return None,
    };
    Some((key >> 3, rest.split_off(..len)?))
}
