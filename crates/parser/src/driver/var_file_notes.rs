//! Accounts for each var file that was not checked with a root that it matters to.

use std::path::Path;

use akslint_model::sort::StableSort;
use akslint_model::{Inventory, RunId, UnclaimedFile, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::file_notes::{file_gap, syntax_error};
use crate::discovery::{Project, RunSpec, Skipped, Unclaimed};
use crate::error::Error;
use crate::fs::{FileError, FileRole, Folder, FolderFile};

const HELP: &str = "If it is an environment, list it in akslint.toml or name it with --var-file. If not, exclude it there.";

/// Lists the named var files that none of the `runs` has `loaded`, and adds a gap for each that an
/// AKS figure depends on. The resources of `inventory` must be linked already.
pub(super) fn collect(
    context: &Context<'_>,
    runs: &[(RunId, RunSpec)],
    loaded: &FxHashSet<&Path>,
    inventory: &mut Inventory,
) -> Result<(), Error> {
    let Context {
        project, selector, ..
    } = context;
    // With `--environment` and the like, the user has said which var files to check.
    let with_aks = if context.is_narrowed() {
        FxHashMap::default()
    } else {
        roots_with_aks(runs, inventory)
    };
    for (folder, file) in selector.named_files() {
        if !file.role.is_var_file() {
            continue;
        }
        let gap = |root: &Path, reason: String| {
            let cause = Unknown::new(reason, project.repository.whole_file(&file.path));
            Some(file_gap(*with_aks.get(root)?, cause.with_help(HELP)))
        };
        let skipped = (!with_aks.is_empty()).then(|| selector.var_files.skipped(folder, file));
        if let Some(Skipped { root, reason }) = skipped.flatten() {
            let name = project.repository.display_path(root);
            let reason = format!(
                "it sets a variable that figures of the root `{name}` depend on, but {reason}"
            );
            inventory.extraction.gaps.extend(gap(root, reason));
        }
        if loaded.contains(file.target().unwrap_or(&file.path)) {
            continue;
        }
        let Err(why) = selector.var_files.claimants(folder, file) else {
            continue;
        };
        if why == Unclaimed::Unreadable {
            if file.target().is_err() {
                let reason = "it is a symlink to nothing inside the repository".to_owned();
                let scope = selector.var_files.scope_of(&folder.path);
                let root = with_aks.keys().filter(|root| root.starts_with(scope)).min();
                inventory
                    .extraction
                    .gaps
                    .extend(root.and_then(|root| gap(root, reason)));
            }
            note_syntax_error(project, folder, file, inventory)?;
        }
        let unclaimed =
            UnclaimedFile::new(project.repository.display_path(&file.path), why.to_string());
        inventory.extraction.unclaimed.push(unclaimed);
    }
    note_missing_files(project, &with_aks, inventory);
    Ok(())
}

fn note_syntax_error(
    project: &Project<'_>,
    folder: &Folder,
    file: &FolderFile,
    inventory: &mut Inventory,
) -> Result<(), Error> {
    match file
        .target()
        .map(|target| project.repository.parsed(target))
    {
        Ok(Err(FileError::Failed(error))) => return Err(error.clone()),
        Ok(Err(FileError::Syntax(error))) => {
            let root = project.repository.display_path(&folder.path);
            if let Some(mut error) = syntax_error(project, root, &file.path, error) {
                error.discovered = true;
                inventory.extraction.syntax_errors.push(error);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Adds a gap for each root that may have an environment which a sparse checkout leaves out: one
/// in or below the root, or in a folder with no Terraform.
fn note_missing_files(
    project: &Project<'_>,
    with_aks: &FxHashMap<&Path, RunId>,
    inventory: &mut Inventory,
) {
    let mut roots: Vec<_> = with_aks.iter().collect();
    roots.stable_sort();
    for top in project.repository.top_levels() {
        let missing = project
            .repository
            .tracked_around(top)
            .map_or(&[][..], |tracked| &tracked.missing);
        let code = missing
            .iter()
            .filter(|(_, role)| role.is_some_and(|role| !role.is_var_file()));
        let missing_roots: FxHashSet<_> = code.filter_map(|(path, _)| path.parent()).collect();
        let is_root = |folder: &&Path| {
            missing_roots.contains(folder)
                || project
                    .tree
                    .folder(folder)
                    .is_some_and(Folder::has_configuration)
        };
        let is_var_file = |role| matches!(role, Some(FileRole::VarFile | FileRole::AutoVarFile(_)));
        let mut first_by_owner = FxHashMap::default();
        for (path, _) in missing
            .iter()
            .filter(|(path, role)| is_var_file(*role) && !project.is_excluded(path, false))
        {
            first_by_owner
                .entry(path.ancestors().find(is_root))
                .or_insert(path);
        }
        for &(&root, &run) in roots.iter().filter(|(root, _)| root.starts_with(top)) {
            let file = first_by_owner
                .get(&Some(root))
                .or(first_by_owner.get(&None));
            if let Some(file) = file.filter(|_| !project.root_module(root).variables().is_empty()) {
                let file = project.repository.whole_file(file);
                let cause = Unknown::new("this var file is left out of the sparse checkout", file);
                inventory.extraction.gaps.push(file_gap(
                    run,
                    cause.with_help(super::unread_roots::WIDEN_CHECKOUT),
                ));
            }
        }
    }
}

/// The selected roots that have a cluster, a pool, or a subnet that a pool uses. Each comes with
/// its first run.
pub(super) fn roots_with_aks<'r>(
    runs: &'r [(RunId, RunSpec)],
    inventory: &Inventory,
) -> FxHashMap<&'r Path, RunId> {
    let subnets = inventory
        .pools
        .iter()
        .flat_map(|pool| [&pool.subnet, &pool.pod_subnet]);
    let subnets = subnets.filter_map(|subnet| Some(&inventory[*subnet.value()?].resource));
    let resources = (inventory.clusters.iter().map(|cluster| &cluster.resource))
        .chain(inventory.pools.iter().map(|pool| &pool.resource))
        .chain(subnets);
    let with_aks: FxHashSet<_> = resources.map(|resource| resource.run).collect();
    let found = runs
        .iter()
        .rev()
        .filter(|(run, _)| inventory[*run].selected && with_aks.contains(run));
    found.map(|(run, spec)| (&*spec.root, *run)).collect()
}
