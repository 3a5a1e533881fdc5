//! Base64, character sets and URLs.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::call::{Call, invalid};
use super::signature::{Function, STRING, function};
use crate::{Eval, Fault, Type, Value};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64decode", &[STRING], STRING, |call| {
        utf8(from_base64(call.text(0))?)
    }),
    function("base64encode", &[STRING], STRING, |call| {
        Ok(base64(call.text(0).as_bytes()))
    }),
    function("textdecodebase64", &[STRING, STRING], STRING, |call| {
        in_charset(call, decode_text)
    }),
    function("textencodebase64", &[STRING, STRING], STRING, |call| {
        in_charset(call, encode_text)
    }),
    function("urlencode", &[STRING], STRING, urlencode),
];

#[derive(Clone, Copy)]
enum Charset {
    Utf8,
    /// Big-endian, unless a byte order mark says otherwise.
    Utf16,
    Utf16Big,
    Utf16Little,
    Latin1,
}

pub(super) fn base64(bytes: &[u8]) -> Value {
    BASE64.encode(bytes).into()
}

fn from_base64(text: &str) -> Eval<Vec<u8>> {
    let bytes = BASE64.decode(text.replace(['\r', '\n'], ""));
    bytes.map_err(|_| Fault::invalid("it is not valid Base64"))
}

fn utf8(bytes: Vec<u8>) -> Eval {
    String::from_utf8(bytes)
        .map(Value::from)
        .map_err(|_| Fault::invalid("the result is not UTF-8"))
}

fn in_charset(call: &Call<'_>, run: fn(&str, Charset) -> Eval) -> Eval {
    let charset = match call.text(1).trim().to_ascii_uppercase().as_str() {
        "UTF-8" => Charset::Utf8,
        "UTF-16" => Charset::Utf16,
        "UTF-16BE" => Charset::Utf16Big,
        "UTF-16LE" => Charset::Utf16Little,
        "ISO-8859-1" | "LATIN1" => Charset::Latin1,
        _ => {
            return Ok(call.unknown_because(
                "akslint does not know that character encoding",
                Type::String,
            ));
        }
    };
    run(call.text(0), charset)
}

fn encode_text(text: &str, charset: Charset) -> Eval {
    let units = text.encode_utf16();
    let bytes: Vec<u8> = match charset {
        Charset::Utf8 => text.into(),
        Charset::Utf16 => std::iter::once(0xFEFF)
            .chain(units)
            .flat_map(u16::to_be_bytes)
            .collect(),
        Charset::Utf16Big => units.flat_map(u16::to_be_bytes).collect(),
        Charset::Utf16Little => units.flat_map(u16::to_le_bytes).collect(),
        Charset::Latin1 => match text.chars().map(u8::try_from).collect() {
            Ok(bytes) => bytes,
            Err(_) => return invalid("the encoding lacks a character of the text"),
        },
    };
    Ok(base64(&bytes))
}

fn decode_text(text: &str, charset: Charset) -> Eval {
    let bytes = from_base64(text)?;
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, left_over) = bytes.as_chunks();
        let units = char::decode_utf16(pairs.iter().copied().map(unit));
        units
            .collect::<Result<String, _>>()
            .ok()
            .filter(|_| left_over.is_empty())
    };
    let decoded = match (charset, &bytes[..]) {
        (Charset::Utf8, bytes) => str::from_utf8(bytes).ok().map(String::from),
        (Charset::Latin1, bytes) => Some(bytes.iter().copied().map(char::from).collect()),
        (Charset::Utf16, [0xFF, 0xFE, bytes @ ..]) | (Charset::Utf16Little, bytes) => {
            utf16(bytes, u16::from_le_bytes)
        }
        (Charset::Utf16, [0xFE, 0xFF, bytes @ ..]) | (_, bytes) => utf16(bytes, u16::from_be_bytes),
    };
    let decoded = decoded.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
    decoded
        .map(Value::from)
        .ok_or_else(|| Fault::invalid("the bytes are not text in that encoding"))
}

fn urlencode(call: &Call<'_>) -> Eval {
    let escaped = call.text(0).bytes().map(|byte| match byte {
        b' ' => "+".into(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    Ok(escaped.collect::<String>().into())
}
