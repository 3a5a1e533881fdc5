//! The objects of a SARIF log. Those that occur once for each finding are typed, which is several
//! times faster than building JSON values.

use std::fmt::{self, Write};

use akslint_model::{Edit, Severity};
use serde::Serialize;
use serde_json::Value;

use crate::ci::Anchor;

#[derive(Serialize)]
pub(super) struct Log {
    #[serde(rename = "$schema")]
    pub(super) schema: &'static str,
    pub(super) version: &'static str,
    pub(super) runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Run {
    pub(super) tool: Value,
    pub(super) invocations: [Value; 1],
    pub(super) column_kind: &'static str,
    pub(super) results: Vec<SarifResult>,
}

/// One finding.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SarifResult {
    pub(super) rule_id: String,
    pub(super) rule_index: usize,
    pub(super) level: Severity,
    pub(super) message: Message,
    pub(super) locations: [Location; 1],
    pub(super) related_locations: Vec<RelatedLocation>,
    pub(super) partial_fingerprints: Fingerprint,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) fixes: Vec<Fix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) suppressions: Option<&'static [Suppression]>,
}

/// A remedy that has edits.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fix {
    pub(super) description: Message,
    pub(super) artifact_changes: Vec<ArtifactChange>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ArtifactChange {
    artifact_location: ArtifactLocation,
    replacements: Vec<Replacement>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    deleted_region: Region,
    inserted_content: Message,
}

impl ArtifactChange {
    /// The `edits` of the file at `path`.
    pub(super) fn new(path: &str, edits: &[Edit]) -> Self {
        let replacement = |Edit { location, text, .. }: &Edit| Replacement {
            deleted_region: Region::new((location.line(), location.column()), location.end()),
            inserted_content: Message { text: text.clone() },
        };
        Self {
            artifact_location: ArtifactLocation::new(path),
            replacements: edits.iter().map(replacement).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Suppression {
    kind: &'static str,
}

impl Suppression {
    /// By an ignore comment.
    pub(super) const IN_SOURCE: &[Self] = &[Self { kind: "inSource" }];
}

#[derive(Serialize)]
pub(super) struct Message {
    pub(super) text: String,
}

#[derive(Serialize)]
pub(super) struct Fingerprint {
    #[serde(rename = "akslint/v1")]
    pub(super) hash: String,
}

#[derive(Serialize)]
pub(super) struct RelatedLocation {
    pub(super) id: usize,
    pub(super) message: Message,
    #[serde(flatten)]
    pub(super) location: Location,
}

#[derive(Serialize)]
pub(super) struct Location {
    #[serde(rename = "physicalLocation")]
    physical: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: String,
    uri_base_id: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

impl ArtifactLocation {
    fn new(path: &str) -> Self {
        Self {
            uri: uri(path).to_string(),
            uri_base_id: "%SRCROOT%",
        }
    }
}

impl Region {
    fn new(
        (start_line, start_column): (usize, usize),
        (end_line, end_column): (usize, usize),
    ) -> Self {
        Self {
            start_line,
            start_column,
            end_line,
            end_column,
        }
    }
}

impl From<&Anchor> for Location {
    fn from(anchor: &Anchor) -> Self {
        // GitHub requires a region even for a file as a whole.
        let (start, end) = anchor
            .region
            .map_or(((1, 1), (1, 1)), |region| (region.start, region.end));
        let physical = PhysicalLocation {
            artifact_location: ArtifactLocation::new(&anchor.path),
            region: Region::new(start, end),
        };
        Self { physical }
    }
}

fn uri(path: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        path.bytes().try_for_each(|byte| {
            if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
                f.write_char(byte.into())
            } else {
                write!(f, "%{byte:02X}")
            }
        })
    })
}
