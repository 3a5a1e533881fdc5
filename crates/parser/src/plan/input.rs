//! From a stream of bytes to a plan, or to the reason why it is none.
//!
//! No message here repeats the input, or what the JSON parser says of it: both may hold secrets.

use std::io::{self, Read};

use akslint_model::Location;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::error::Category;

use super::document::Document;
use super::entries::Entries;
use super::stream::{Stop, Stream};
use super::{Kind, Plan};
use crate::error::Error;

const MAX_MIB: u64 = 512;
pub(super) const MAX_BYTES: u64 = MAX_MIB << 20;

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
    let mut json = Stream::new(decoder.build(start.as_slice().chain(bytes)));
    let (category, (line, column)) = match read(&mut json, document) {
        Ok(flaw) => return Ok(flaw),
        Err(Stop::Io(cause)) => return Err(cause),
        Err(Stop::Json(category, place)) => (category, place),
    };
    let place = format!("line {line}, column {column}");
    Ok(Some(match category {
        Category::Eof => format!("the JSON is cut short at {place}; write the plan again, in full"),
        Category::Data => format!("the JSON at {place} is not what a plan has there; {SHOW}"),
        _ => format!(
            "the JSON is malformed at {place}; save the standard output of one \
             `terraform show -json`, and nothing else"
        ),
    }))
}

/// Reads `json` into `document`, or says why it does not start as a plan would.
fn read(json: &mut Stream<impl Read>, document: &mut Document) -> Result<Option<String>, Stop> {
    let (cause, cure) = match json.peek()? {
        [b'{', ..] => return document.read(json).map(|()| None),
        [] => (
            "is empty, so the command that writes it may have failed",
            SHOW,
        ),
        start if start.starts_with(b"[command]") => (
            "starts with a line from the wrapper of setup-terraform",
            "set `terraform_wrapper: false`",
        ),
        _ => ("is not a plan in JSON", SHOW),
    };
    Ok(Some(format!("this {cause}; {cure}")))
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
