//! The limits that a request breaks, found by building its cluster and applying the rules.

use akslint_model::sort::StableSort;
use akslint_model::{BrokenLimit, Severity, Sizing};

use super::request::Shape;
use super::sketch::Sketch;
use crate::tuning::Tuning;

/// The findings for `sizing` on the Standard tier with the proposed pod CIDR. A limit that only
/// AKS's default tier or pod CIDR would break is added as a note.
pub(super) fn of(sizing: &Sizing, shape: &Shape) -> Vec<BrokenLimit> {
    let (mut sketch, tuning) = (Sketch::new(), Tuning::default());
    let cluster = sketch.add(shape, &[shape.nodes], sizing.subnet, sizing.pod_subnet);
    let on_defaults = sketch.broken_limits(&tuning);
    sketch.outgrow_defaults(cluster, sizing.pod_cidr);
    let mut broken = sketch.broken_limits(&tuning);
    for mut limit in on_defaults {
        if !broken.contains(&limit) {
            limit.severity = Severity::Note;
            broken.push(limit);
        }
    }
    broken.stable_sort_by_key(|limit| std::cmp::Reverse(limit.severity));
    broken
}
