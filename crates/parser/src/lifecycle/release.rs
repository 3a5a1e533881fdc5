//! Which release of azurerm a root uses.

use std::path::Path;

use akslint_eval::Module;
use akslint_eval::syntax::{Attribute, Expr, ExprKind};
use akslint_model::Release;

use crate::discovery::Project;

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// The release that `terraform init` picks for `root`: the locked one, or the newest one allowed.
pub(crate) fn azurerm_release(project: &Project<'_>, root: &Path) -> Release {
    *project.releases.get(root, || pick(project, root))
}

fn pick(project: &Project<'_>, root: &Path) -> Release {
    let called = project.modules.closure(project.module_folders(root));
    let modules = called
        .map(|loaded| &loaded.module)
        .chain([project.root_module(root)]);
    let constraints = modules.flat_map(constraints_of);
    let constraints = constraints.chain(locked(project, root));
    let bounds = constraints.flat_map(|text| text.split(',').filter_map(newest_allowed));
    bounds.min().unwrap_or(Release::LATEST)
}

fn locked<'p>(project: &'p Project<'_>, root: &Path) -> Option<&'p str> {
    let (file, _) = project.repository.target(&root.join(LOCK_FILE)).ok()?;
    let mut providers = project
        .repository
        .parsed(file)
        .ok()?
        .body
        .blocks_of("provider");
    let azurerm = providers.find(|it| it.labels.iter().any(|name| name.ends_with("/azurerm")))?;
    constraint(azurerm.body.attribute("version")?)
}

fn constraints_of(module: &Module) -> impl Iterator<Item = &str> {
    module.files().iter().flat_map(|file| {
        let settings = file.body.blocks_of("terraform");
        let required = settings.flat_map(|block| block.body.blocks_of("required_providers"));
        let required = required.filter_map(|block| block.body.attribute("azurerm"));
        let providers = file.body.blocks_of("provider");
        let providers = providers.filter(|it| it.labels.iter().any(|name| &**name == "azurerm"));
        let legacy = providers.filter_map(|block| block.body.attribute("version"));
        required.chain(legacy).filter_map(constraint)
    })
}

/// The string in `attribute`, or the `version` of the object in it.
fn constraint(attribute: &Attribute) -> Option<&str> {
    fn text(expr: &Expr) -> Option<&str> {
        match &expr.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }
    match &attribute.value.kind {
        ExprKind::Object(members) => {
            let (_, version) = members
                .iter()
                .find(|(key, _)| text(key) == Some("version"))?;
            text(version)
        }
        _ => text(&attribute.value),
    }
}

/// The upper bound of one comparison, such as `~> 3.0`, if it has one.
fn newest_allowed(comparison: &str) -> Option<Release> {
    let (operator, version) = comparison.split_at(comparison.find(|c: char| c.is_ascii_digit())?);
    let mut numbers = version
        .trim()
        .split(['.', '-'])
        .map_while(|it| it.parse::<u32>().ok());
    let (major, minor, patch) = (numbers.next()?, numbers.next().unwrap_or(0), numbers.next());
    let is_first_patch = patch.unwrap_or(0) == 0;
    Some(match operator.trim().trim_end_matches([' ', 'v']) {
        "~>" if patch.is_none() => Release::last_of(major),
        "<" if is_first_patch && minor == 0 => Release::last_of(major.checked_sub(1)?),
        "<" if is_first_patch => Release::new(major, minor - 1),
        "" | "=" | "~>" | "<" | "<=" => Release::new(major, minor),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_gives_its_upper_bound() {
        for (comparison, newest) in [
            ("3.47.0", Some(Release::new(3, 47))),
            (" = 3.47", Some(Release::new(3, 47))),
            ("~> 3.47.1", Some(Release::new(3, 47))),
            ("~>3.47", Some(Release::last_of(3))),
            ("< 4.0.0", Some(Release::last_of(3))),
            ("< 4.16", Some(Release::new(4, 15))),
            ("< 4.16.1", Some(Release::new(4, 16))),
            ("<= 4.16", Some(Release::new(4, 16))),
            (">= 3.0", None),
            ("!= 3.1.0", None),
            ("latest", None),
        ] {
            assert_eq!(newest_allowed(comparison), newest, "{comparison}");
        }
    }
}
