use rustc_hash::FxHashMap;

use super::shared::prelude::*;
use super::shared::spelling::nearest;
use crate::catalogue;
use crate::catalogue::VmSize;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "vm-size-unknown",
    Severity::Warning,
    "A pool's VM size is not in the catalogue.",
)
.explained(
    "The name is either misspelt or newer than akslint's catalogue, so this is never an error. \
     Letter case does not matter. Until the size is known, the pool's vCPUs, memory and disks are \
     not checked: describe a new size in `akslint.toml`.",
)
.examples(
    extra_pool!(
        "name       = \"apps\"",
        "vm_size    = \"Standard_D4s_v55\"",
        "node_count = 3"
    ),
    extra_pool!(
        "name       = \"apps\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 3"
    ),
)
.stated_in(&[source::QUOTAS]);

/// Each search for a similar name scans the whole catalogue, so their number is capped.
const MAX_SEARCHES: usize = 100;

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let mut suggestions = FxHashMap::default();
    for pool in analysis.pools().filter(|pool| pool.vm.is_none()) {
        let setting = &pool.pool.vm_size;
        // An unknown size is left undecided once, by `vm-size-minimum`.
        let Some(name) = setting.value().filter(|name| !name.is_empty()) else {
            continue;
        };
        let message = format!(
            "{} runs on `{name}`, which is not a known VM size",
            pool.title()
        );
        let mut finding =
            FindingBuilder::warning(message).at(setting.origin(), "not in the catalogue");
        let is_wanted = !analysis.tuning().is_trial && suggestions.len() < MAX_SEARCHES;
        let search = || {
            if is_wanted {
                similar_to(name)
            } else {
                Vec::new()
            }
        };
        let similar = suggestions.entry(name).or_insert_with(search);
        if let Some(first) = similar.first() {
            let remedy = format!("did you mean {}?", listed(similar.iter(), "or"));
            finding = finding.propose_value(&pool.pool.resource, Field::VmSize, &**first, remedy);
        }
        let finding =
            finding.with_note("if the size is new, describe it in akslint.toml to have it checked");
        findings.report(&pool.pool.resource, finding);
    }
}

fn similar_to(name: &str) -> Vec<String> {
    if let Some(size) = VmSize::find(&format!("Standard_{name}")) {
        return vec![size.name.into()];
    }
    let similar = nearest(name, catalogue::names());
    similar.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_nearest_name_is_offered() {
        for name in ["Standard_D4s_v55", "D4s_v5", "Standard_D4sv5"] {
            let finding = RULE.finding(|m| m.pool().vm_size = set(name));
            assert!(finding.help.contains("Standard_D4s_v5"), "{}", finding.help);
        }
    }

    #[test]
    fn case_and_unknown_values_do_not_warn() {
        let sizes = [set("STANDARD_d4S_V5"), unknown(), Setting::Unset];
        assert_eq!(
            sizes.map(|size| RULE.on(|m| m.pool().vm_size = size)),
            [Pass; 3]
        );
    }
}
