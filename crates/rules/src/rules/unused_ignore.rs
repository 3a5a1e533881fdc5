use akslint_model::IgnoreComment;

use super::shared::prelude::*;
use super::shared::spelling::nearest;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check)
    .runs_last()
    .reads_no_settings()
    .anchored_to(Anchor::Folder);

const INFO: RuleInfo = RuleInfo::new(
    "unused-ignore",
    Severity::Warning,
    "An ignore comment silences nothing.",
)
.explained(
    "A comment that has outlived its finding would hide the next real one, and one with a \
     misspelt rule name never worked. A comment is called unused only if its rule is on and every \
     root and environment that reads its file was checked.",
)
.examples(
    cluster!([
        "node_count = 3",
        "max_pods   = 110 # akslint-ignore: max-pods"
    ]),
    cluster!(["node_count = 3", "max_pods   = 110"]),
);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let comments = analysis.inventory().extraction.ignores.iter();
    let known = findings.rule_names().to_vec();
    for comment in comments.filter(|comment| comment.fully_checked) {
        if comment.rules.is_empty() {
            let finding = FindingBuilder::warning("the ignore comment names no rule");
            report(
                findings,
                comment,
                finding.suggest("name the rules to silence after the colon"),
            );
        }
        for rule in comment.rules.iter().filter(|rule| *rule != INFO.name) {
            if !known.contains(&rule.as_str()) {
                let similar = nearest(rule, known.iter().copied());
                let advice = match similar[..] {
                    [] => "`akslint explain` lists the rules".to_owned(),
                    [first, ..] => format!("did you mean `{first}`?"),
                };
                let finding = FindingBuilder::warning(format!("there is no rule called `{rule}`"));
                report(findings, comment, finding.suggest(advice));
            } else if findings.was_applied(rule) && !findings.has_silenced(comment, rule) {
                let finding =
                    FindingBuilder::warning(format!("`{rule}` finds nothing here to ignore"));
                report(
                    findings,
                    comment,
                    finding.suggest(match comment.rules.len() {
                        1 => "remove the comment".to_owned(),
                        _ => format!("remove `{rule}` from the comment"),
                    }),
                );
            }
        }
    }
}

fn report(findings: &mut Findings<'_>, comment: &IgnoreComment, finding: FindingBuilder) {
    findings.report_in_folder(finding.at_location(comment.location.clone(), "silences nothing"));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    /// A comment for `rule` on the line that sets `max_pods`.
    fn ignoring(m: &mut Model, rule: &str, max_pods: Setting<i64>) {
        let unknown = max_pods.unknown().map(|unknown| &unknown.location);
        let line = unknown
            .or(max_pods.origin().map(|origin| &origin.location))
            .unwrap()
            .clone();
        m.pool().max_pods = max_pods;
        m.inventory
            .extraction
            .ignores
            .push(IgnoreComment::new(place(), vec![rule.into()], line));
    }

    #[test]
    fn silencing_a_finding_or_an_undecided_check_is_a_use() {
        let values = [set(250), set(251), unknown()];
        let outcomes = values.map(|value| RULE.on(|m| ignoring(m, "max-pods", value)));
        assert_eq!(outcomes, [Warning, Pass, Pass]);
    }

    #[test]
    fn a_partial_check_calls_nothing_unused() {
        let with = |change: fn(&mut Model)| {
            RULE.on(|m| {
                ignoring(m, "max-pods", set(30));
                change(m);
            })
        };
        assert_eq!(
            with(|m| m.inventory.extraction.ignores[0].fully_checked = false),
            Pass
        );
        assert_eq!(
            with(|m| m.settings = Settings::default().ignore(["max-pods"])),
            Pass
        );
    }

    #[test]
    fn a_misspelt_rule_gets_the_nearest_name() {
        let finding = RULE.finding(|m| ignoring(m, "max_pod", set(251)));
        assert_eq!(finding.help, "did you mean `max-pods`?");
    }
}
