//! Digests of strings and files.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::{Builder, Uuid};

use super::call::Call;
use super::encodings::base64;
use super::files::with_bytes;
use super::signature::{Function, STRING, ValueSpec, function};
use crate::{Eval, Fault, Value};

const TEXT: &[ValueSpec] = &[STRING];

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64sha256", TEXT, STRING, |call| {
        of_text(call, in_base64::<Sha256>)
    }),
    function("base64sha512", TEXT, STRING, |call| {
        of_text(call, in_base64::<Sha512>)
    }),
    function("filebase64sha256", TEXT, STRING, |call| {
        with_bytes(call, in_base64::<Sha256>)
    }),
    function("filebase64sha512", TEXT, STRING, |call| {
        with_bytes(call, in_base64::<Sha512>)
    }),
    function("filemd5", TEXT, STRING, |call| {
        with_bytes(call, in_hex::<Md5>)
    }),
    function("filesha1", TEXT, STRING, |call| {
        with_bytes(call, in_hex::<Sha1>)
    }),
    function("filesha256", TEXT, STRING, |call| {
        with_bytes(call, in_hex::<Sha256>)
    }),
    function("filesha512", TEXT, STRING, |call| {
        with_bytes(call, in_hex::<Sha512>)
    }),
    function("md5", TEXT, STRING, |call| of_text(call, in_hex::<Md5>)),
    function("sha1", TEXT, STRING, |call| of_text(call, in_hex::<Sha1>)),
    function("sha256", TEXT, STRING, |call| {
        of_text(call, in_hex::<Sha256>)
    }),
    function("sha512", TEXT, STRING, |call| {
        of_text(call, in_hex::<Sha512>)
    }),
    function("uuidv5", &[STRING, STRING], STRING, uuidv5),
];

fn of_text(call: &Call<'_>, digest: fn(&[u8]) -> Value) -> Eval {
    Ok(digest(call.text(0).as_bytes()))
}

fn in_hex<D: Digest>(bytes: &[u8]) -> Value {
    let digest = D::digest(bytes);
    let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect::<String>()
        .into()
}

fn in_base64<D: Digest>(bytes: &[u8]) -> Value {
    base64(&D::digest(bytes))
}

fn uuidv5(call: &Call<'_>) -> Eval {
    let namespace = match call.text(0) {
        "dns" => Uuid::NAMESPACE_DNS,
        "oid" => Uuid::NAMESPACE_OID,
        "url" => Uuid::NAMESPACE_URL,
        "x500" => Uuid::NAMESPACE_X500,
        other => other
            .parse()
            .map_err(|_| Fault::invalid("the namespace is not a UUID"))?,
    };
    let digest = Sha1::new_with_prefix(namespace)
        .chain_update(call.text(1))
        .finalize();
    let bytes = digest.first_chunk().copied().unwrap_or_default();
    Ok(Builder::from_sha1_bytes(bytes)
        .into_uuid()
        .to_string()
        .into())
}
