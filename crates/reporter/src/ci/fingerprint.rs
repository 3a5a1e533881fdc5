//! Identities by which a service follows a finding from one commit to the next.

use std::collections::HashMap;

use akslint_model::Finding;

use super::TopLevel;

/// Hands out fingerprints that are unique in one report.
///
/// No line number, message or source text goes into them, so they survive edits and reveal no secret.
#[derive(Default)]
pub(crate) struct Fingerprints {
    uses: HashMap<u128, u64>,
}

impl Fingerprints {
    /// The fingerprint of `finding`, which is pinned to the file at `path`.
    pub(crate) fn of(&mut self, finding: &Finding, path: &str, top_level: &TopLevel) -> String {
        let root = top_level.path(&finding.root);
        self.next(&[&finding.rule, &root, &finding.resource, path])
    }

    /// A hash of `parts`, and of how often the same `parts` came before.
    pub(crate) fn next(&mut self, parts: &[&str]) -> String {
        // 0xff separates the parts, since no UTF-8 text holds that byte.
        let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xff]));
        let hash = fnv1a(FNV_OFFSET, bytes);
        let uses = self.uses.entry(hash).or_default();
        *uses += 1;
        format!("{:032x}", fnv1a(hash, uses.to_le_bytes()))
    }
}

const FNV_OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
const FNV_PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;

/// FNV-1a. A fingerprint must never change, and the standard library's hashers may.
fn fnv1a(hash: u128, bytes: impl IntoIterator<Item = u8>) -> u128 {
    let step = |hash: u128, byte| (hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME);
    bytes.into_iter().fold(hash, step)
}
