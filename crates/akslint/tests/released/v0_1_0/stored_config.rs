//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! Each key of `files/config/akslint.toml` still takes effect.

use std::fs;
use std::path::Path;

use akslint::Checker;
use akslint::model::Count;

use super::project;

/// What akslint makes of `folder`, as lines of words. A refused configuration gives none.
fn facts(folder: &Path) -> Vec<String> {
    let Ok(capacity) = Checker::in_directory(folder).capacity() else {
        return Vec::new();
    };
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let number = |count: Count| count.value().unwrap_or(0);
    let report = &capacity.report;
    let mut facts = Vec::new();
    for run in &report.runs {
        facts.push(format!("run {} {}", run.root, text(&run.environment)));
    }
    for finding in &report.findings {
        let address = finding.resource.replace('.', " ");
        facts.push(format!(
            "{} {} {} {address}",
            finding.severity, finding.rule, finding.root
        ));
    }
    for pool in &report.pools {
        facts.push(format!(
            "pool {} {} {} nodes={} max_pods={} vcpus={} mode={} subnet={}",
            pool.root,
            text(&pool.environment),
            text(&pool.name),
            pool.max_nodes.unwrap_or(0),
            pool.max_pods.unwrap_or(0),
            pool.vcpus.unwrap_or(0),
            pool.network_mode.map_or("", |mode| mode.name()),
            pool.subnet_prefixes.clone().unwrap_or_default().concat(),
        ));
    }
    for usage in capacity.subnets.iter().map(|subnet| &subnet.usage) {
        for range in &usage.prefixes {
            facts.push(format!(
                "subnet {range} usable={} others={}",
                number(usage.usable),
                number(usage.others)
            ));
        }
    }
    for region in &capacity.vcpus {
        for quota in &region.quotas {
            let (name, steady, limit) = (
                text(&quota.name),
                number(quota.steady),
                quota.limit.unwrap_or(0),
            );
            facts.push(format!(
                "vcpus {} {} {name} steady={steady} limit={limit}",
                region.root,
                text(&region.region)
            ));
        }
    }
    facts
}

/// Whether one of `facts` has all the `words`.
fn holds(facts: &[String], words: &str) -> bool {
    let has = |fact: &str, word| fact.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    facts
        .iter()
        .any(|fact| words.split(' ').all(|word| has(fact, word)))
}

#[test]
fn each_key_takes_effect() {
    let folder = project("config");
    let file = folder.path().join("akslint.toml");
    let config = fs::read_to_string(&file).unwrap();
    Checker::in_directory(folder.path()).check().unwrap();
    let with_all = facts(folder.path());

    let (mut tried, mut failed) = (0, Vec::new());
    for line in config.lines().filter(|line| !line.starts_with('#')) {
        let Some((_, comment)) = line.split_once(" # ") else {
            continue;
        };
        let (effect, words) = comment.split_once(": ").unwrap();
        fs::write(&file, config.replacen(line, "", 1)).unwrap();
        let with_and_without = (holds(&with_all, words), holds(&facts(folder.path()), words));
        if with_and_without != (effect == "gives", effect == "prevents") {
            failed.push(format!("{line}: {with_and_without:?}"));
        }
        tried += 1;
    }
    assert!(failed.is_empty(), "{failed:#?}\nin {with_all:#?}");
    assert_eq!(tried, 52);
}
