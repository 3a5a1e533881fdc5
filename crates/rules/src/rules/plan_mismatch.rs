use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).always_selected();

const INFO: RuleInfo = RuleInfo::new(
    "plan-mismatch",
    Severity::Warning,
    "A plan was not made from the configuration at hand.",
)
.explained(
    "With `--plan`, every check uses the plan's resources and values, since those are what will \
     be applied. Where the configuration says something else, that was not checked.\n\n\
     The usual causes are an edit after the plan was made, a plan of another root, `-target`, and \
     a plan of another workspace, which `--workspace` puts right. An attribute in \
     `ignore_changes` may differ.",
)
.stated_in(&["https://developer.hashicorp.com/terraform/internals/json-format"]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for mismatch in &analysis.inventory().extraction.mismatches {
        let finding = FindingBuilder::warning(&mismatch.message)
            .at_location(mismatch.location.clone(), "")
            .suggest("plan again, or name the folder and the workspace that it was made in")
            .with_note("the checks went by the plan");
        findings.report(&mismatch.resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use akslint_model::Mismatch;

    use super::*;
    use crate::testing::*;

    #[test]
    fn a_mismatch_warns() {
        let outcome = RULE.on(|m| {
            let mismatch = Mismatch::new(m.resource("pool"), "the plan differs", place());
            m.inventory.extraction.mismatches.push(mismatch);
        });
        assert_eq!(outcome, Warning);
    }
}
