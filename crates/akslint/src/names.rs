//! Finds a rule by name, and suggests the nearest name after a typo.

use akslint_model::RuleInfo;

use crate::Error;

/// The built-in rule called `name`. The error names the nearest one.
pub fn rule(name: &str) -> Result<&'static RuleInfo, Error> {
    find_rule(name, crate::rules()).map_err(Error::usage)
}

/// The rule called `name` among `rules`, or a message that names the nearest.
pub(crate) fn find_rule<'r>(
    name: &str,
    rules: impl Iterator<Item = &'r RuleInfo>,
) -> Result<&'r RuleInfo, String> {
    let rules: Vec<_> = rules.collect();
    let found = rules
        .iter()
        .find(|rule| rule.name.eq_ignore_ascii_case(name));
    found.copied().ok_or_else(|| {
        let hint = match nearest(name, rules.iter().map(|rule| rule.name)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`akslint explain` lists them".to_owned(),
        };
        format!("no rule is called `{name}`; {hint}")
    })
}

/// The candidate most similar to `name`, if any is similar enough to suggest.
pub(crate) fn nearest<'c>(
    name: &str,
    candidates: impl Iterator<Item = &'c str>,
) -> Option<&'c str> {
    let name = name.to_lowercase();
    let scored = candidates.map(|candidate| {
        let score = strsim::jaro_winkler(&name, &candidate.to_lowercase());
        (score, candidate)
    });
    let best = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (best.0 > 0.7).then_some(best.1)
}
