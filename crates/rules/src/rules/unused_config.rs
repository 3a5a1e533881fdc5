use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "unused-config",
    Severity::Warning,
    "An entry of `akslint.toml` describes nothing.",
)
.explained(
    "A `[[subnets]]` or `[[clusters]]` entry with a misspelt name, reference or environment leaves \
     its figures out of every sum. So does one that a narrower or later entry always overrides. An \
     entry is called unused only if every root and environment below the file was checked.",
);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for place in &analysis.inventory().extraction.unused_entries {
        let finding =
            FindingBuilder::warning("this entry applies to nothing in any root or environment")
                .at_location(place.clone(), "never used")
                .suggest("correct its names, `reference`, `root` or `environment`")
                .suggest("remove it");
        findings.report_in_folder(finding);
    }
}
