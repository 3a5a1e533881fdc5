//! Help that ends with lines to add to `akslint.toml`.

use akslint_model::{Pool, Quota, Setting};

use crate::analysis::PoolFigures;

/// Asks for `keys` of the VM size of `pool`.
pub(crate) fn vm_size(pool: &Pool, keys: &[&str]) -> String {
    let name = shown(&pool.vm_size).unwrap_or("<SIZE>");
    let lines: Vec<_> = keys.iter().map(|key| format!("{key} = <NUMBER>")).collect();
    let lines = lines.join("\n");
    format!("Describe the size in akslint.toml:\n[[vm-sizes]]\nname = {name:?}\n{lines}")
}

/// Asks, after `lead`, for the quota called `name` in the region of `pool`.
pub(crate) fn quota(lead: &str, name: &str, pool: &PoolFigures<'_>) -> String {
    let key = match name {
        _ if name.eq_ignore_ascii_case(Quota::REGIONAL) => "vcpus".to_owned(),
        _ if name.eq_ignore_ascii_case(Quota::SPOT) => "spot-vcpus".to_owned(),
        family => format!("families.{family:?}"),
    };
    let region = pool.cluster.and_then(|it| shown(&it.region));
    let region = region.map_or(String::new(), |it| format!("region = {it:?}\n"));
    format!("{lead} in akslint.toml:\n[[quotas]]\n{region}{key} = <NUMBER>")
}

fn shown(setting: &Setting<String>) -> Option<&str> {
    match setting {
        Setting::Known(text, origin) if !origin.sensitive => Some(text),
        _ => None,
    }
}
