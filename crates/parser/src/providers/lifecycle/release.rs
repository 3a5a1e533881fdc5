//! Which release of azurerm a root uses.

use std::ops::RangeInclusive;
use std::path::Path;

use akslint_eval::Module;
use akslint_eval::syntax::{Attribute, Expr, ExprKind};
use akslint_model::Release;

use crate::cache::Cache;
use crate::discovery::Project;
use crate::modules::LoadedModule;
use crate::version::Constraint;

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// The releases of azurerm that each root allows.
#[derive(Default)]
pub(crate) struct AzurermReleases(Cache<RangeInclusive<Release>>);

impl AzurermReleases {
    /// The releases that the lock file and the version constraints of `root` allow.
    pub(crate) fn of(&self, project: &Project<'_>, root: &Path) -> RangeInclusive<Release> {
        self.0.get(root, || allowed(project, root)).clone()
    }
}

fn allowed(project: &Project<'_>, root: &Path) -> RangeInclusive<Release> {
    let called = project.modules.closure(project.module_folders(root));
    let modules = called
        .flat_map(LoadedModule::parts)
        .chain([project.root_module(root)]);
    let constraints = modules.flat_map(constraints_of);
    let constraints = constraints.chain(locked(project, root));
    let clauses = constraints.flat_map(|text| text.split(','));
    let clauses: Vec<_> = clauses.filter_map(Constraint::parse_for_provider).collect();
    let newest = clauses.iter().filter_map(Constraint::newest_release).min();
    let newest = newest.unwrap_or(Release::LATEST);
    let oldest = clauses.iter().map(Constraint::oldest_release).max();
    // Terraform refuses constraints that contradict each other. Go by the upper bound then.
    oldest.map_or(Release::FIRST, |oldest| oldest.min(newest))..=newest
}

fn locked<'p>(project: &'p Project<'_>, root: &Path) -> Option<&'p str> {
    let (file, _) = project.repository.target(&root.join(LOCK_FILE)).ok()?;
    let mut providers = project
        .repository
        .parsed(file)
        .ok()?
        .body
        .blocks_of("provider");
    let azurerm =
        providers.find(|block| block.labels.iter().any(|name| name.ends_with("/azurerm")))?;
    constraint(azurerm.body.attribute("version")?)
}

fn constraints_of(module: &Module) -> impl Iterator<Item = &str> {
    module.files().iter().flat_map(|file| {
        let settings = file.body.blocks_of("terraform");
        let required = settings.flat_map(|block| block.body.blocks_of("required_providers"));
        // A stack has the block at its top level.
        let required = required.chain(file.body.blocks_of("required_providers"));
        let required = required.filter_map(|block| block.body.attribute("azurerm"));
        let providers = file.body.blocks_of("provider");
        let providers =
            providers.filter(|block| block.labels.iter().any(|name| &**name == "azurerm"));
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
