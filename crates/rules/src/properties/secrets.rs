//! No text of a report reveals a sensitive value. The tests of the `akslint` crate do the same from
//! Terraform to each format.

use std::collections::{BTreeMap, BTreeSet};

use akslint_model::{Report, Setting};

use super::slots::slots;
use super::{SEEDS, random};
use crate::arithmetic::Surge;
use crate::limits::{
    AKS_DELEGATION, AKS_RESERVED, DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, MANAGED_SUBNET,
};
use crate::testing::Model;

/// Makes each text of a model sensitive in turn, and looks for it in the report.
#[test]
fn a_sensitive_input_is_never_shown() {
    let mut were_shown = 0;
    for seed in SEEDS {
        let mut model = with_distinctive_names(random::model(seed));
        let open = texts(&model.check());
        let values: Vec<_> = slots(&mut model.inventory)
            .iter()
            .map(|slot| slot.text())
            .collect();
        let secrets: BTreeSet<_> = values
            .iter()
            .flatten()
            .filter(|text| is_distinctive(text))
            .collect();
        for secret in secrets {
            // Hide it in every value that holds it, as `10.0.0.0/16` holds `10.0.0.0`.
            let mut hidden = model.clone();
            for (slot, value) in slots(&mut hidden.inventory).into_iter().zip(&values) {
                if value.as_ref().is_some_and(|value| value.contains(secret)) {
                    slot.make_sensitive();
                }
            }
            let reveals = |text: &&Text| text.text.contains(secret);
            were_shown += open.iter().filter(reveals).count();
            let texts = texts(&hidden.check());
            assert_eq!(texts.iter().find(reveals), None, "seed {seed}: {secret}");
        }
    }
    assert!(were_shown > 3_000, "{were_shown}");
}

/// A number such as 30 can be in a text by chance, and can leak through a sum that it is part of.
/// So this checks the model with two values of the secret: a text may come or go with the verdict,
/// but the numbers in it must not change.
#[test]
fn no_number_depends_on_a_sensitive_number() {
    let mut would_leak = 0;
    for seed in SEEDS {
        let mut model = random::model(seed);
        let open = model.check();
        let values: Vec<_> = slots(&mut model.inventory)
            .iter()
            .map(|slot| slot.text())
            .collect();
        for (index, value) in values.iter().enumerate() {
            let Some((value, other)) = value
                .as_ref()
                .and_then(|value| Some((value, next_number(value)?)))
            else {
                continue;
            };
            let check = |value: &str, is_sensitive: bool| {
                let mut model = model.clone();
                let slot = slots(&mut model.inventory).swap_remove(index);
                slot.write(value);
                if is_sensitive {
                    slot.make_sensitive();
                }
                model.check()
            };
            would_leak += usize::from(changed_text(&open, &check(&other, false)).is_some());
            let leak = changed_text(&check(value, true), &check(&other, true));
            assert_eq!(leak, None, "seed {seed}: {value} or {other}");
        }
    }
    assert!(would_leak > 500, "{would_leak}");
}

/// One line of a report.
#[derive(Debug, PartialEq)]
struct Text {
    /// The rule and resource that it belongs to.
    owner: String,
    text: String,
}

/// Every line of the findings, the undecided checks and the summaries.
fn texts(report: &Report) -> Vec<Text> {
    let mut texts = Vec::new();
    let mut add = |rule: &str, resource: &str, text: &str| {
        texts.extend(text.lines().map(|line| Text {
            owner: format!("{rule} {resource}"),
            text: line.to_owned(),
        }));
    };
    for finding in &report.findings {
        let related = finding.related.iter().map(|related| &related.message);
        let remedies = finding.remedies.iter().flat_map(|remedy| {
            let edits = remedy.edits.iter().map(|edit| &edit.value);
            edits.chain([&remedy.message])
        });
        let own = [&finding.message, &finding.label, &finding.help];
        for text in own.into_iter().chain(related).chain(remedies) {
            add(&finding.rule, &finding.resource, text);
        }
    }
    for check in &report.undecided {
        for text in check.help.iter().chain([&check.reason]) {
            add(&check.rule, &check.resource, text);
        }
    }
    let summaries = (&report.clusters, &report.pools, &report.subnets);
    add("summaries", "", &serde_json::to_string(&summaries).unwrap());
    texts
}

/// A line that both reports have, but with different numbers in it.
fn changed_text(a: &Report, b: &Report) -> Option<String> {
    let [a, b] = [a, b].map(|report| {
        let mut by_wording: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for Text { owner, text } in texts(report) {
            let wording = text.replace(|char: char| char.is_ascii_digit() || char == ',', "");
            by_wording.entry((owner, wording)).or_default().insert(text);
        }
        by_wording
    });
    a.iter().find_map(|(key, ours)| {
        let theirs = b.get(key)?;
        let is_changed = !ours.is_subset(theirs) && !theirs.is_subset(ours);
        is_changed.then(|| format!("{}: {ours:?} or {theirs:?}", key.0))
    })
}

/// Another value for a count or a `max_surge`, in the same notation.
fn next_number(text: &str) -> Option<String> {
    let next = match Surge::parse(text)? {
        Surge::Nodes(count) => Surge::Nodes(count + count / 4 + 1),
        Surge::Percent(percent) => Surge::Percent(percent / 2),
    };
    Some(next.to_string())
}

/// Replaces names such as `system`, which messages and addresses also use as words.
fn with_distinctive_names(mut model: Model) -> Model {
    let inventory = &mut model.inventory;
    let pools = inventory
        .pools
        .iter_mut()
        .flat_map(|pool| [&mut pool.name, &mut pool.rotation_name]);
    let subnets = inventory.subnets.iter_mut().map(|subnet| &mut subnet.name);
    let networks = inventory
        .networks
        .iter_mut()
        .map(|network| &mut network.name);
    for name in pools.chain(subnets).chain(networks) {
        if let Setting::Known(name, _) = name {
            *name = format!("z{name}q");
        }
    }
    model
}

/// Whether `text` can be in a report only by way of an input, and not as one of AKS's constants.
fn is_distinctive(text: &str) -> bool {
    let defaults = [DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, MANAGED_SUBNET];
    let mut ranges = AKS_RESERVED.into_iter().chain(defaults);
    let is_constant =
        text == AKS_DELEGATION || ranges.any(|range| range.to_string().contains(text));
    Surge::parse(text).is_none() && !is_constant
}
