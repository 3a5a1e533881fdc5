//! From a stream of bytes to a plan, or to the reason why it is none.
//!
//! No message here repeats the input, or what the JSON parser says of it: both may hold secrets.

use std::io::{self, BufRead, BufReader, Read};

use akslint_model::Location;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserializer as _;
use serde_json::error::Category;

use super::document::Document;
use super::entries::Entries;
use super::{Kind, Plan};
use crate::Error;

const MAX_MIB: u64 = 512;
pub(super) const MAX_BYTES: u64 = MAX_MIB << 20;
const BUFFER_BYTES: usize = 64 << 10;

const SHOW: &str = "run `terraform plan -out=tfplan`, then `terraform show -json tfplan`";

impl Plan {
    /// Reads a plan or a state, which reports call `name`.
    pub fn read(name: &str, bytes: impl Read) -> Result<Self, Error> {
        let mut bytes = bytes.take(MAX_BYTES + 1);
        let mut document = Document::default();
        let outcome = parse(&mut bytes, &mut document);
        if bytes.limit() == 0 {
            return Err(unreadable(name, io::ErrorKind::FileTooLarge.into()));
        }
        let flaw = outcome.map_err(|cause| unreadable(name, cause))?;
        if let Some(message) = wrong_kind(&document, flaw.is_none()).or(flaw) {
            return Err(Error::invalid(&name, message));
        }
        let location = Location::opaque(name);
        let kind = match (document.is_plan, document.errored, document.complete) {
            (false, ..) => Kind::State,
            (_, Some(true), _) => Kind::Errored,
            (_, _, Some(false)) => Kind::Partial,
            _ => Kind::Complete,
        };
        let entries = Entries::new(document.state, document.changes);
        Ok(Self {
            blocks: entries.blocks(&location),
            location,
            kind,
            variables: document.variables,
            configuration: document.configuration,
            entries,
        })
    }
}

pub(super) fn unreadable(name: &str, cause: io::Error) -> Error {
    if cause.kind() != io::ErrorKind::FileTooLarge {
        return Error::unreadable(name, cause);
    }
    let cure = "plan a part of the configuration with -target, or check it with no plan";
    let message = format!("this passes the limit of {MAX_MIB} MiB for a plan; {cure}");
    Error::limit(&name, message)
}

/// Fills `document` as far as `bytes` make sense, and says what is wrong with the rest.
fn parse(mut bytes: impl Read, document: &mut Document) -> io::Result<Option<String>> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    let encoding = match start[..] {
        [b'P', b'K', 3, 4] => {
            let cure = "convert it with `terraform show -json FILE`";
            return Ok(Some(format!("this is a binary plan file; {cure}")));
        }
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding)).bom_override(true);
    let text = decoder.build(start.as_slice().chain(bytes));
    let mut text = BufReader::with_capacity(BUFFER_BYTES, text);
    let first = first_character(&mut text)?;
    let flaw = match first {
        Some(b'{') => None,
        None => Some("this is empty, so the command that writes it may have failed"),
        Some(b'[') if starts_with(&mut text, b"[command]")? => {
            let cause = "this starts with a line from the wrapper of setup-terraform";
            return Ok(Some(format!("{cause}; set `terraform_wrapper: false`")));
        }
        Some(_) => Some("this is not a plan in JSON"),
    };
    if let Some(flaw) = flaw {
        return Ok(Some(format!("{flaw}; {SHOW}")));
    }
    let mut json = serde_json::Deserializer::from_reader(text);
    let Err(error) = json.deserialize_map(document).and_then(|()| json.end()) else {
        return Ok(None);
    };
    let place = format!("line {}, column {}", error.line(), error.column());
    Ok(Some(match error.classify() {
        Category::Io => return Err(error.into()),
        Category::Eof => format!("the JSON is cut short at {place}; write the plan again, in full"),
        Category::Syntax => format!(
            "the JSON is malformed at {place}; save the standard output of one \
             `terraform show -json`, and nothing else"
        ),
        Category::Data => format!("the JSON at {place} is not what a plan has there; {SHOW}"),
    }))
}

/// The first byte that is not white space, which stays unread.
fn first_character(text: &mut impl BufRead) -> io::Result<Option<u8>> {
    loop {
        let buffer = text.fill_buf()?;
        let (length, first) = (buffer.len(), buffer.trim_ascii_start().first().copied());
        if first.is_some() || length == 0 {
            return Ok(first);
        }
        text.consume(length);
    }
}

fn starts_with(text: impl Read, start: &[u8]) -> io::Result<bool> {
    let mut own = Vec::new();
    text.take(start.len() as u64).read_to_end(&mut own)?;
    Ok(own == start)
}

/// Why `document`, which may not have been read to its end, is other JSON than a plan or a state.
fn wrong_kind(document: &Document, is_whole: bool) -> Option<String> {
    let version = document.format_version.as_deref();
    let major = version.and_then(|it| it.split('.').next()?.parse::<u32>().ok());
    let cause = match major {
        _ if document.has_key("@level") => "this is the log that `terraform plan -json` prints",
        _ if document.has_key("lineage") => {
            return Some("this is a raw state file; convert it with `terraform show -json`".into());
        }
        Some(major @ 2..) => {
            return Some(format!(
                "this has format version {major}, and akslint reads 0 and 1; update akslint"
            ));
        }
        _ if !is_whole => return None,
        Some(_) if document.is_plan || document.has_key("values") => return None,
        Some(_) if document.other_keys.is_empty() => "this is an empty state",
        _ => "this JSON is neither a plan nor a state",
    };
    Some(format!("{cause}; {SHOW}"))
}
