//! Reads and writes `fixtures/modules/recorded/NAME.txt`.
//!
//! Each release lists only how its facts differ from those of the release before:
//!
//! ```text
//! release 9.0.0
//! - module.defaults.azurerm_kubernetes_cluster.main: tier = Free
//! + module.defaults.azurerm_kubernetes_cluster.main: region = "westeurope"; tier = Standard
//! ```

use std::fs;
use std::path::PathBuf;

use super::facts::Facts;
use crate::support::fixture;

pub(super) struct Release {
    pub(super) version: String,
    pub(super) facts: Facts,
}

fn file(name: &str) -> PathBuf {
    fixture(&format!("modules/recorded/{name}.txt"))
}

pub(super) fn read(name: &str) -> Vec<Release> {
    let mut releases: Vec<Release> = Vec::new();
    for line in fs::read_to_string(file(name)).unwrap().lines() {
        let (keyword, rest) = line.split_once(' ').unwrap();
        if keyword == "release" {
            let earlier = releases.last().map(|release| release.facts.clone());
            let (version, facts) = (rest.to_owned(), earlier.unwrap_or_default());
            releases.push(Release { version, facts });
            continue;
        }
        let facts = &mut releases.last_mut().unwrap().facts;
        let (subject, changes) = rest.split_once(": ").unwrap();
        for fact in changes.split("; ") {
            let entry = (subject.to_owned(), fact.to_owned());
            let has_changed = match keyword {
                "+" => facts.insert(entry),
                "-" => facts.remove(&entry),
                _ => false,
            };
            assert!(has_changed, "{name}: {line}");
        }
    }
    releases
}

pub(super) fn write(name: &str, releases: &[Release]) {
    let (mut lines, mut earlier) = (Vec::new(), &Facts::new());
    for Release { version, facts } in releases {
        lines.push(format!("release {version}\n"));
        for (sign, changes) in [('-', earlier - facts), ('+', facts - earlier)] {
            for group in Vec::from_iter(changes).chunk_by(|one, next| one.0 == next.0) {
                let texts: Vec<_> = group.iter().map(|(_, fact)| fact.as_str()).collect();
                lines.push(format!("{sign} {}: {}\n", group[0].0, texts.join("; ")));
            }
        }
        earlier = facts;
    }
    fs::write(file(name), lines.concat()).unwrap();
}
