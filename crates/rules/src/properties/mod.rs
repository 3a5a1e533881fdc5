//! Seeded tests of what holds for every rule, on random inventories.

mod brute_force;
mod random;
mod slots;

use std::collections::BTreeSet;

use akslint_model::{Finding, Report, Severity};

use self::slots::slots;
use crate::testing::{Model, errors};

const SEEDS: std::ops::Range<u64> = 0..200;

#[test]
fn a_remedy_makes_its_finding_go() {
    let mut tried = BTreeSet::new();
    for seed in SEEDS {
        let model = random::model(seed);
        let report = model.check();
        for finding in &report.findings {
            for remedy in finding
                .remedies
                .iter()
                .filter(|remedy| !remedy.edits.is_empty())
            {
                let mut edited = model.clone();
                for slot in slots(&mut edited.inventory) {
                    let edit = remedy
                        .edits
                        .iter()
                        .find(|edit| Some(&edit.location) == slot.location());
                    if let Some(edit) = edit {
                        slot.write(&edit.value);
                    }
                }
                let after = edited.check();
                assert!(
                    alike(&after, finding).count() < alike(&report, finding).count(),
                    "seed {seed}: {}\nafter: {}\nstill: {:?}",
                    finding.message,
                    remedy.message,
                    alike(&after, finding)
                        .map(|other| &other.message)
                        .collect::<Vec<_>>(),
                );
                if remedy.message.contains("is free") || remedy.message.contains("_cidr` to") {
                    let new: Vec<_> = collisions(&after)
                        .filter(|other| {
                            remedy
                                .edits
                                .iter()
                                .any(|edit| other.message.contains(&edit.value))
                        })
                        .collect();
                    assert!(
                        new.is_empty(),
                        "seed {seed}: {}\ncollides: {}",
                        remedy.message,
                        new[0].message
                    );
                }
                tried.insert(finding.rule.clone());
            }
        }
    }
    assert!(tried.len() >= 24, "{tried:?}");
}

/// The findings of `report` that say much the same as `finding`, as gravely or more.
fn alike<'a>(report: &'a Report, finding: &'a Finding) -> impl Iterator<Item = &'a Finding> {
    report.findings.iter().filter(|other| {
        (family(&other.rule), &other.resource) == (family(&finding.rule), &finding.resource)
            && other.severity >= finding.severity
    })
}

fn collisions(report: &Report) -> impl Iterator<Item = &Finding> {
    let findings = report.findings.iter();
    findings.filter(|other| {
        other.message.contains("overlaps") || other.message.contains("outside its VNet")
    })
}

/// Which of these reports a crowded subnet depends on how much is known of it.
fn family(rule: &str) -> &str {
    match rule {
        "subnet-headroom" | "pod-subnet-capacity" => "subnet-capacity",
        other => other,
    }
}

#[test]
fn an_unknown_input_never_adds_an_error() {
    let families = |model: &Model| -> BTreeSet<String> {
        errors(&model.check())
            .into_iter()
            .map(|rule| family(rule).to_owned())
            .collect()
    };
    for seed in SEEDS {
        let model = random::model(seed);
        let before = families(&model);
        // An unknown `max_count` is taken to be at least `min_count`, which a faulty one is not.
        if before.contains("autoscaler-bounds") {
            continue;
        }
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..6 {
            let mut with_unknowns = model.clone();
            let mut slots = slots(&mut with_unknowns.inventory);
            rng.shuffle(&mut slots);
            slots
                .into_iter()
                .take(rng.usize(1..20))
                .for_each(slots::Slot::make_unknown);
            let after = families(&with_unknowns);
            assert!(
                after.is_subset(&before),
                "seed {seed}: {:?}",
                after.difference(&before)
            );
        }
    }
}

#[test]
fn a_sensitive_input_is_never_shown() {
    for seed in SEEDS {
        let mut model = random::model(seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut secrets = Vec::new();
        let mut others = String::new();
        for slot in slots(&mut model.inventory) {
            match slot.text() {
                Some(text) if rng.u8(..4) == 0 => {
                    slot.make_sensitive();
                    secrets.push(text);
                }
                text => others.extend(text),
            }
        }
        // A short value, or one that is also written in the open, can appear by chance.
        secrets.retain(|secret| secret.len() > 8 && !others.contains(secret));
        for finding in model.check().findings {
            let labels = finding.related.iter().map(|related| &related.message);
            for text in labels.chain([&finding.message, &finding.label]) {
                let shown = secrets
                    .iter()
                    .find(|&secret| text.contains(secret) && !is_constant(secret));
                assert_eq!(shown, None, "seed {seed}: {text}");
            }
        }
    }
}

/// Whether a message may hold `text` as one of AKS's own ranges.
fn is_constant(text: &str) -> bool {
    use crate::limits::{AKS_RESERVED, DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, MANAGED_SUBNET};
    let mut constants =
        AKS_RESERVED
            .into_iter()
            .chain([DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, MANAGED_SUBNET]);
    constants.any(|range| range.to_string().contains(text))
}

#[test]
fn the_random_models_reach_the_rules() {
    let reports = SEEDS.map(|seed| random::model(seed).check());
    let findings: Vec<_> = reports.flat_map(|report| report.findings).collect();
    let reached: BTreeSet<_> = findings.iter().map(|finding| &finding.rule).collect();
    assert!(reached.len() >= 33, "{reached:?}");

    for finding in findings {
        let rule = crate::rules::rules()
            .find(|rule| rule.name == finding.rule)
            .unwrap();
        assert!(finding.severity <= rule.severity, "{}", finding.message);
        assert!(
            finding.severity == Severity::Note || !finding.help.is_empty(),
            "{}",
            finding.message
        );
    }
}
