//! The message that carries a batch of keys, on Redis and on RabbitMQ. Numbers are little-endian.
//!
//! ```text
//! message = "PHQ" version(1) job(8) number(4) is_forced(1) min_fresh(8) key* check(4)
//! key     = length(2) bytes
//! check   = the CRC-32 of all that is before it
//! ```

use crate::cache::check_name;
use crate::clock::Millis;
use crate::error::{Error, Result};

const MAGIC: &[u8] = b"PHQ";
const VERSION: u8 = 1;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BatchMessage<'a> {
    pub job: u64,
    /// Its index in the job.
    pub number: u32,
    pub is_forced: bool,
    pub min_fresh: Millis,
    pub keys: Vec<&'a [u8]>,
}

impl<'a> BatchMessage<'a> {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut out = [MAGIC, &[VERSION], &self.job.to_le_bytes(), &self.number.to_le_bytes()].concat();
        out.push(self.is_forced.into());
        out.extend(self.min_fresh.to_le_bytes());
        for key in &self.keys {
            check_name("key", key)?;
            out.extend((key.len() as u16).to_le_bytes());
            out.extend(*key);
        }
        out.extend(crc32fast::hash(&out).to_le_bytes());
        Ok(out)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        match bytes.strip_prefix(MAGIC) {
            Some([VERSION, ..]) => Self::read(bytes).ok_or_else(|| Error::invalid("the batch is damaged")),
            Some([version, ..]) => Err(Error::Invalid(format!(
                "the batch's version is {version}, and this release reads {VERSION}"
            ))),
            _ => Err(Error::invalid("the message is not a batch of keys")),
        }
    }

    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (checked, check) = bytes.split_last_chunk()?;
        let mut rest =
            checked.get(MAGIC.len() + 1..).filter(|_| crc32fast::hash(checked).to_le_bytes() == *check)?;
        let mut message = Self {
            job: u64::from_le_bytes(take(&mut rest)?),
            number: u32::from_le_bytes(take(&mut rest)?),
            is_forced: take(&mut rest)? != [0],
            min_fresh: u64::from_le_bytes(take(&mut rest)?),
            keys: Vec::new(),
        };
        while !rest.is_empty() {
            let length = usize::from(u16::from_le_bytes(take(&mut rest)?));
            message.keys.push(rest.split_off(..length)?);
        }
        Some(message)
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}
