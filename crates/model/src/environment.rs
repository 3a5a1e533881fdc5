//! The names by which people refer to an environment.

use crate::paths::words;

/// Stands between the parts of a name: `eu.tfvars + stage=prod`.
const JOINT: &str = " + ";

/// The name of `environment` with `part` on top of it: another var file, or `stage=prod`.
pub fn extended(environment: Option<&str>, part: &str) -> String {
    match environment {
        Some(environment) => format!("{environment}{JOINT}{part}"),
        None => part.to_owned(),
    }
}

/// The parts of a name that [`extended`] has made.
pub fn parts(environment: &str) -> impl Iterator<Item = &str> {
    environment.split(JOINT)
}

/// Whether `name` means `environment`, or one of its parts. For `env/prod.tfvars` that is the path
/// itself, `prod.tfvars` or `prod`.
pub fn is_called(environment: &str, name: &str) -> bool {
    let name = name.trim_start_matches("./");
    let forms = parts(environment).flat_map(|part| {
        let file = part.rsplit('/').next().unwrap_or_default();
        [part, file, short_name(part)]
    });
    let mut forms = forms.chain([environment]);
    forms.any(|form| form.eq_ignore_ascii_case(name))
}

/// `prod`, for `env/prod.tfvars`, `prod/terraform.tfvars`, `stage=prod` and `prod.tfvars + zone=1`.
pub fn short_name(environment: &str) -> &str {
    let first = parts(environment).next().unwrap_or_default();
    if let Some((_, value)) = first.split_once('=').filter(|_| !first.contains(".tfvars")) {
        return value;
    }
    let mut steps = first.rsplit('/');
    let stem = steps
        .next()
        .and_then(|file| file.split(".tfvars").next())
        .unwrap_or_default();
    let is_generic = words(stem).all(|word| word == "terraform" || word == "auto");
    steps.next().filter(|_| is_generic).unwrap_or(stem)
}
