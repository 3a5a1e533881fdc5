use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).always_selected();

const INFO: RuleInfo = RuleInfo::new("syntax", Severity::Error, "A file does not parse, or is too large to check.")
    .explained(
        "Nothing in the file was checked, and Terraform will refuse it too. The other files are \
         still checked.\n\n\
         A file or a root that passes one of akslint's limits on size and work is reported in the \
         same way, with the limit. If it has nothing to do with AKS, `exclude` it in \
         `akslint.toml`.\n\n\
         A var file that was only discovered gets a warning, since Terraform may never be given it.",
    )
    .examples(cluster!(["node_count = = 3"]), cluster!(["node_count = 3"]))
    .stated_in(&["https://developer.hashicorp.com/terraform/language/syntax/configuration"]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for error in &analysis.inventory().extraction.syntax_errors {
        let severity = if error.discovered {
            Severity::Warning
        } else {
            Severity::Error
        };
        let finding = FindingBuilder::new(severity, &error.message)
            .at_location(error.location.clone(), "here");
        let finding = match &error.refused {
            None => finding.with_note("nothing in this file was checked"),
            Some(refused) => {
                let what = if refused.is_root { "root" } else { "file" };
                let finding = finding.with_note(format!("nothing in this {what} was checked"));
                match &refused.exclusion {
                    Some(snippet) => finding.with_note(format!(
                        "if it has no bearing on AKS, leave it out in akslint.toml: {snippet}"
                    )),
                    None => finding,
                }
            }
        };
        findings.report_file(&error.root, finding);
    }
}

#[cfg(test)]
mod tests {
    use akslint_model::SyntaxError;

    use super::*;
    use crate::testing::*;

    #[test]
    fn a_discovered_var_file_only_warns() {
        let outcomes = [false, true].map(|discovered| {
            let mut error = SyntaxError::new(".", "expected a value", place());
            error.discovered = discovered;
            RULE.on(|m| m.inventory.extraction.syntax_errors.push(error))
        });
        assert_eq!(outcomes, [Error, Warning]);
    }
}
