//! A record as the text that stores hold: `holdoff`, the format's version, a colon, and base64 of a checksum and the
//! record in postcard. Counts of faults may follow it, which earlier releases of this version pass over.
//!
//! Postcard has no field names, so any change to [`Record`] or what it holds needs a new version, and a migration from
//! each released one. `tests/calls/stored.rs` opens a sample of each.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::pace::{Record, version_1};
use crate::target::fingerprint;

const MARK: &str = "holdoff";
const VERSION: u32 = 2;
const USUAL_BYTES: usize = 2_048;
/// Far above the size of the fullest record.
const LONGEST: usize = 4 * 1024 * 1024;

/// Why a stored value could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// A later release wrote it, so it must be left alone.
    Newer,
    /// It is cut short, or is not holdoff's.
    Damaged,
}

/// The text to store.
pub fn encode(record: &Record) -> String {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    bytes.extend([0; 8]);
    let mut bytes = postcard::serialize_with_flavor(record, bytes).expect("a record is plain data");
    record.write_faults(&mut bytes);
    let checksum = fingerprint(&[&bytes[8..]]);
    bytes[..8].copy_from_slice(&checksum.to_le_bytes());
    let mut text = format!("{MARK}{VERSION}:");
    STANDARD_NO_PAD.encode_string(bytes, &mut text);
    text
}

/// The record in a stored text.
pub fn decode(text: &str) -> Result<Record, Unreadable> {
    let (version, payload) =
        text.strip_prefix(MARK).and_then(|rest| rest.split_once(':')).ok_or(Unreadable::Damaged)?;
    match version.parse::<u32>() {
        Ok(version) if version > VERSION => Err(Unreadable::Newer),
        version => version.ok().and_then(|version| unpack(version, payload)).ok_or(Unreadable::Damaged),
    }
}

fn unpack(version: u32, payload: &str) -> Option<Record> {
    let bytes = STANDARD_NO_PAD.decode(Some(payload).filter(|payload| payload.len() <= LONGEST)?).ok()?;
    let (checksum, record) = bytes.split_first_chunk()?;
    match version {
        _ if u64::from_le_bytes(*checksum) != fingerprint(&[record]) => None,
        1 => postcard::from_bytes::<version_1::Record>(record).ok().map(Record::from),
        VERSION => {
            let (mut record, faults) = postcard::take_from_bytes::<Record>(record).ok()?;
            record.read_faults(faults);
            Some(record)
        }
        _ => None,
    }
}

/// The key under which an account's record is stored.
pub(crate) fn store_key(account: u64) -> String {
    format!("{account:016x}")
}

pub(crate) fn account_of(key: &str) -> Option<u64> {
    u64::from_str_radix(key, 16).ok()
}
