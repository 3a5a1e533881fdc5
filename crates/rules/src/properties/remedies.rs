//! Applies the edits of every remedy to the model, and checks it again.

use std::collections::BTreeSet;

use akslint_model::{Edit, Finding, Remedy, Report};
use ipnet::Ipv4Net;

use super::slots::slots;
use super::{SEEDS, family, random};
use crate::testing::Model;

/// The rules that report a range for lying where it must not.
const PLACEMENT_RULES: [&str; 5] = [
    "pod-cidr-overlap",
    "reserved-range",
    "service-cidr",
    "subnet-outside-vnet",
    "subnet-overlap",
];

#[test]
fn a_remedy_makes_its_finding_go() {
    let mut tried = BTreeSet::new();
    for_each_remedy(|trial| {
        let Trial {
            seed,
            finding,
            remedy,
            ..
        } = trial;
        let [before, after] = [trial.before, trial.after].map(|report| alike(report, finding));
        assert!(
            after.len() < before.len(),
            "seed {seed}: {}\nafter: {}\nstill: {after:?}",
            finding.message,
            remedy.message,
        );
        tried.insert(finding.rule.clone());
    });
    assert!(tried.len() >= 24, "{tried:?}");
}

#[test]
fn a_proposed_range_collides_with_nothing() {
    let mut proposers = BTreeSet::new();
    for_each_remedy(|trial| {
        let Trial {
            seed,
            finding,
            remedy,
            ..
        } = trial;
        for edit in remedy
            .edits
            .iter()
            .filter(|edit| trial.proposes_free_range(edit))
        {
            let mut findings = trial.after.findings.iter();
            let collision = findings.find(|other| is_misplaced(edit, other));
            let collision = collision.map(|other| &other.message);
            assert_eq!(collision, None, "seed {seed}: {}", remedy.message);
            proposers.insert(finding.rule.clone());
        }
    });
    // This also fails if one of the rules is renamed.
    let others = ["invalid-cidr", "pod-cidr-capacity", "subnet-capacity"];
    for rule in PLACEMENT_RULES.into_iter().chain(others) {
        assert!(proposers.contains(rule), "{rule} is not in {proposers:?}");
    }
}

/// One remedy, with the reports before and after its edits.
#[derive(Clone, Copy)]
struct Trial<'a> {
    seed: u64,
    model: &'a Model,
    finding: &'a Finding,
    remedy: &'a Remedy,
    before: &'a Report,
    after: &'a Report,
}

impl Trial<'_> {
    /// Whether `edit` writes a range from the allocator. The only other IPv4 range that a remedy
    /// writes is the old one without its host bits, which is not claimed to be free.
    fn proposes_free_range(&self, edit: &Edit) -> bool {
        let Ok(new) = edit.value.parse::<Ipv4Net>() else {
            return false;
        };
        let mut inventory = self.model.inventory.clone();
        let mut slots = slots(&mut inventory).into_iter();
        let slot = slots.find(|slot| slot.location() == Some(&edit.location));
        let old: Ipv4Net = slot.unwrap().text().unwrap().parse().unwrap();
        new != old.trunc()
    }
}

fn for_each_remedy(mut test: impl FnMut(Trial<'_>)) {
    for seed in SEEDS {
        let model = &random::model(seed);
        let before = &model.check();
        for finding in &before.findings {
            for remedy in finding
                .remedies
                .iter()
                .filter(|remedy| !remedy.edits.is_empty())
            {
                let after = &edited(model, &remedy.edits).check();
                test(Trial {
                    seed,
                    model,
                    finding,
                    remedy,
                    before,
                    after,
                });
            }
        }
    }
}

fn edited(model: &Model, edits: &[Edit]) -> Model {
    let mut edited = model.clone();
    for slot in slots(&mut edited.inventory) {
        let mut edits = edits.iter();
        if let Some(edit) = edits.find(|edit| Some(&edit.location) == slot.location()) {
            slot.write(&edit.value);
        }
    }
    edited
}

/// The messages in `report` for the rule and resource of `finding`, at its severity or above.
fn alike<'a>(report: &'a Report, finding: &Finding) -> Vec<&'a str> {
    let alike = report.findings.iter().filter(|other| {
        (family(&other.rule), &other.resource) == (family(&finding.rule), &finding.resource)
            && other.severity >= finding.severity
    });
    alike.map(|other| other.message.as_str()).collect()
}

/// Whether `finding` is about the placement of the range that `edit` wrote, on either side.
fn is_misplaced(edit: &Edit, finding: &Finding) -> bool {
    let related = finding.related.iter().map(|related| &related.location);
    let mut locations = related.chain([&finding.location]);
    PLACEMENT_RULES.contains(&finding.rule.as_str())
        && locations.any(|location| *location == edit.location)
}
