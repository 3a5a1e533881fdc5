//! Finds things by name, and says what was probably meant when there is none.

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

/// The candidate that `name` is most like, if it is like any.
pub(crate) fn nearest<'c>(
    name: &str,
    candidates: impl Iterator<Item = &'c str>,
) -> Option<&'c str> {
    let name = name.to_lowercase();
    let scored = candidates.map(|it| (strsim::jaro_winkler(&name, &it.to_lowercase()), it));
    let best = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (best.0 > 0.7).then_some(best.1)
}
