use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).always_selected();

const INFO: RuleInfo = RuleInfo::new(
    akslint_model::Undecided::CLUSTER_NOT_CHECKED,
    Severity::Note,
    "A cluster, or some of its nodes, could not be seen.",
)
.explained(
    "This is never a finding, only an undecided check. It marks:\n\n\
     - a module that looks like a cluster or a pool, but whose source is remote or missing;\n\
     - a var file that a figure depends on, but that was not checked with its root;\n\
     - a module that nothing calls, and whose figures need a caller's values;\n\
     - values that differ in other workspaces;\n\
     - a repository whose only cluster is turned off by a variable's default;\n\
     - a cluster with node auto-provisioning, which adds nodes that no pool declares.\n\n\
     Run `akslint fetch` or `terraform init`, or map the module's source to a checkout in \
     `akslint.toml`, to have a remote module checked.",
)
.examples(
    cluster!(
        ["node_count = 3"],
        "node_provisioning_profile {\n    mode = \"Auto\"\n  }"
    ),
    cluster!(
        ["node_count = 3"],
        "node_provisioning_profile {\n    mode = \"Manual\"\n  }"
    ),
)
.stated_in(&["https://learn.microsoft.com/azure/aks/node-auto-provisioning"]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for gap in &analysis.inventory().extraction.gaps {
        findings.undecided(&gap.resource, &gap.cause);
    }
    for resolved in analysis.clusters() {
        let (resource, setting) = (
            &resolved.cluster.resource,
            &resolved.cluster.auto_provisioning,
        );
        if findings.known(resource, setting) == Some(&true) {
            let place = location_of(resource, setting);
            let reason = "node auto-provisioning may add nodes beyond the declared pools";
            findings.undecided(resource, &Unknown::new(reason, place.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use akslint_model::Gap;

    use super::*;
    use crate::testing::*;

    #[test]
    fn a_gap_is_undecided() {
        let outcome = RULE.on(|m| {
            let gap = Gap::new(m.resource("module"), unknown_cause());
            m.inventory.extraction.gaps.push(gap);
        });
        assert_eq!(outcome, Undecided);
    }

    #[test]
    fn auto_provisioning_is_undecided() {
        let settings = [set(false), set(true), unknown()];
        let outcomes = settings.map(|setting| RULE.on(|m| m.cluster().auto_provisioning = setting));
        assert_eq!(outcomes, [Pass, Undecided, Undecided]);
    }
}
