//! The names by which people refer to an environment.

use crate::paths::words;

/// Whether `name` means `environment`. For `env/prod.tfvars` that is the path itself,
/// `prod.tfvars` or `prod`.
pub fn is_called(environment: &str, name: &str) -> bool {
    let name = name.trim_start_matches("./");
    let file = environment.rsplit('/').next().unwrap_or_default();
    [environment, file, short_name(environment)]
        .iter()
        .any(|form| form.eq_ignore_ascii_case(name))
}

/// `prod`, for both `env/prod.tfvars` and `prod/terraform.tfvars`.
pub fn short_name(environment: &str) -> &str {
    let mut steps = environment.rsplit('/');
    let stem = steps
        .next()
        .and_then(|file| file.split(".tfvars").next())
        .unwrap_or_default();
    let is_generic = words(stem).all(|word| word == "terraform" || word == "auto");
    steps.next().filter(|_| is_generic).unwrap_or(stem)
}
