//! The objects of a SARIF log. Those that occur once for each finding are typed, which is several
//! times faster than building JSON values.

use std::fmt::{self, Write};

use akslint_model::Severity;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) suppressions: Option<&'static [Suppression]>,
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

impl From<&Anchor> for Location {
    fn from(anchor: &Anchor) -> Self {
        // GitHub requires a region even for a file as a whole.
        let (start, end) = anchor
            .region
            .map_or(((1, 1), (1, 1)), |region| (region.start, region.end));
        let physical = PhysicalLocation {
            artifact_location: ArtifactLocation {
                uri: uri(&anchor.path).to_string(),
                uri_base_id: "%SRCROOT%",
            },
            region: Region {
                start_line: start.0,
                start_column: start.1,
                end_line: end.0,
                end_column: end.1,
            },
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
