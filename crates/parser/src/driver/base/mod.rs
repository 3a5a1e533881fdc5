//! Reads the git revision that the work tree is compared with.

mod merge_base;
mod renames;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{Base, Guess, Inventory, Run, SourceFile, paths};
use rustc_hash::FxHashSet;

use super::Parser;
use crate::discovery::NamedPaths;
use crate::error::Error;
use crate::fs::{
    DataDir, EntryKind, FileRole, Git, MODULES, Pack, Revision, SELECTED_WORKSPACE, Sources,
    git_top_level,
};
use crate::options::{Environment, Options, Override, PathsMode, Watched};
use crate::terragrunt::STACK_FILE;

/// The `akslint.toml` of the `--base` revision.
pub trait BaseConfig {
    /// The file that `--config` names. If git does not track it, both sides have the same one.
    fn named_file(&self) -> Option<&Path>;

    /// Replaces the environments and descriptions in `options` by those that `revision` has, and
    /// returns the file that they are from.
    fn apply(&self, revision: &dyn Sources, options: &mut Options) -> Option<Arc<SourceFile>>;
}

/// Reads the repository at the merge base of `reference` and HEAD. It covers the paths in
/// `options`, and the selected roots of `now`, which is the work tree's inventory.
pub fn parse_base(
    disk: &dyn Sources,
    options: &Options,
    config: &dyn BaseConfig,
    reference: &str,
    now: &Inventory,
) -> Result<Base, Error> {
    if reference.trim().is_empty() {
        let advice = "name a branch, tag or commit, such as origin/main";
        return Err(Error::usage(format!("--base is empty; {advice}")));
    }
    let refuse = |why: &dyn Display| Error::usage(format!("--base {reference}: {why}"));
    let named = NamedPaths::resolve(disk, options)?;
    let git = repository(disk, &named).map_err(|why| refuse(&why))?;
    let commit = merge_base::find(git, reference).map_err(|why| refuse(&why))?;
    let mut inputs = named_inputs(disk, options, &named);
    inputs.extend(data_dirs(disk, options, now));
    inputs.extend(config.named_file().map(Path::to_owned));
    let revision = Revision::open(disk, git, &commit, &inputs);
    let revision = revision.map_err(|why| refuse(&why))?;

    let mut earlier = options_at(&revision, options, selection(disk, &revision, &named, now));
    earlier.triggers = triggers(now);
    let config_file = config.apply(&revision, &mut earlier);
    let parser = Parser::new(&revision, None);
    let inventory = match earlier.paths.as_slice() {
        [] => Ok(Inventory::default()),
        _ => parser.parse(&earlier),
    };
    if let Some(file) = revision.missing_file() {
        let file = paths::relative(disk.directory(), file);
        return Err(refuse(&format_args!(
            "this clone lacks that revision's {file}; if it is a partial clone, run \
             `git fetch --refetch --no-filter`, or clone with no filter"
        )));
    }
    let mut inventory =
        inventory.map_err(|why| refuse(&format_args!("at that revision, {why}")))?;
    let is_gone = |run: &Run| is_gone(disk, [&earlier, options], run);
    let deleted = renames::follow(&mut inventory, now, is_gone);
    let mut base = Base::new(reference, commit, inventory);
    base.deleted_runs = deleted;
    let files = parser.workshop.files.sources().cloned().chain(config_file);
    base.files = files.map(|file| (file.path().to_owned(), file)).collect();
    Ok(base)
}

/// Whether the work tree lacks the root or the environment of `run`, a run of the base.
fn is_gone(disk: &dyn Sources, [earlier, now]: [&Options; 2], run: &Run) -> bool {
    let root = paths::resolve(disk.directory(), &run.root);
    let is_listed = |options: &Options| {
        let mut environments = options.environments_of(&root);
        environments.any(|listed| run.environment.as_ref() == Some(&listed.name))
    };
    // An example comes first among the var files. To delete it deletes nothing in Azure.
    let examples = usize::from(run.guess == Some(Guess::Example));
    let mut var_files = run.var_files.iter().skip(examples);
    configuration(disk, &root).is_empty()
        || var_files.any(|file| !exists(disk, file.as_ref()))
        || !is_listed(now) && (is_listed(earlier) || now.has_explicit_environments(&root))
}

/// What the `replace_triggered_by` entries of `now` watch. An entry may be as new as the change that
/// fires it, so the base's own entries are not enough.
fn triggers(now: &Inventory) -> BTreeSet<Watched> {
    let values = now.extraction.directives.trigger_values.iter();
    let watched = values.filter_map(|value| {
        let (outer, name) = value.resource.typed_address().split_last()?;
        Some(Watched {
            block: format!("{}.{}", outer.split_last()?.1.name, name.name),
            attribute: value.attribute.clone(),
        })
    });
    watched.collect()
}

/// The one repository that holds all of `named`.
fn repository<'t>(disk: &dyn Sources, named: &'t NamedPaths) -> Result<Git<'t>, String> {
    let display_path = |path| paths::relative(disk.directory(), path);
    match named.top_levels.as_slice() {
        [top] if git_top_level(disk, top).is_some() => Ok(Git(top)),
        [top] => Err(format!(
            "`{}` is in no git repository; run akslint in a clone, or leave --base out",
            display_path(top)
        )),
        _ => Err("the paths are not all in one git repository; check each by itself".to_owned()),
    }
}

/// The var files, the checkouts and the cache that `options` names.
fn named_inputs(disk: &dyn Sources, options: &Options, named: &NamedPaths) -> Vec<PathBuf> {
    let checkouts = options.checkouts.iter().map(|checkout| &checkout.path);
    let packs = options.cache_dir.as_deref().map(Pack::folder);
    let of_environments = options
        .environments
        .iter()
        .flat_map(|environment| &environment.var_files);
    let written = named
        .var_files
        .keys()
        .chain(checkouts)
        .chain(&packs)
        .chain(of_environments);
    let written = written.map(|path| paths::resolve(disk.directory(), path));
    written.chain(named.var_files.values().cloned()).collect()
}

/// The folders that `TF_DATA_DIR` names for the roots of `now`, if `terraform init` has used them.
fn data_dirs(disk: &dyn Sources, options: &Options, now: &Inventory) -> BTreeSet<PathBuf> {
    let data_dir = DataDir::new(disk, options.data_dir.as_deref());
    let runs = now.runs.iter().filter(|_| options.data_dir.is_some());
    let folders = runs.map(|run| data_dir.of(&paths::resolve(disk.directory(), &run.root)));
    let paths =
        folders.flat_map(|folder| [MODULES, SELECTED_WORKSPACE].map(|name| folder.join(name)));
    paths.filter(|path| exists(disk, path)).collect()
}

/// `options` with other `paths`, and without the var files, checkouts and environments whose files
/// `revision` lacks.
fn options_at(revision: &Revision<'_>, options: &Options, paths: Vec<PathBuf>) -> Options {
    let mut options = Options {
        paths,
        paths_mode: PathsMode::AtBase,
        ..options.clone()
    };
    options.overrides.retain(|flag| match flag {
        Override::File(path) => exists(revision, path),
        Override::Variable(_) => true,
    });
    options
        .checkouts
        .retain(|checkout| exists(revision, &checkout.path));
    let has_all_files = |environment: &Environment| {
        environment
            .var_files
            .iter()
            .all(|file| exists(revision, file))
    };
    options.environments.retain(has_all_files);
    options
}

/// The paths to check at `revision`: the named ones that exist there, and one file of each root
/// that is selected `now`. A file that is new, or newly used by a root, would select nothing at
/// `revision`.
fn selection(
    disk: &dyn Sources,
    revision: &Revision<'_>,
    named: &NamedPaths,
    now: &Inventory,
) -> Vec<PathBuf> {
    let given = named.folders.iter().chain(&named.files);
    let mut selection: Vec<_> = given
        .filter(|path| exists(revision, path))
        .cloned()
        .collect();
    let roots = now.runs.iter().filter(|run| run.selected);
    let roots = roots.map(|run| paths::resolve(disk.directory(), &run.root));
    let mut has_new_root = false;
    for root in roots.collect::<FxHashSet<_>>() {
        let mut files = configuration(revision, &root);
        // A generated unit is selected by its stack. Its own folder may be left over from a later
        // `terragrunt stack generate`, and must not be named.
        let stacks = root.ancestors().map(|folder| folder.join(STACK_FILE));
        let stacks: Vec<_> = stacks.filter(|file| exists(disk, file)).collect();
        if !stacks.is_empty() {
            files.retain(|file| revision.is_tracked(file));
        }
        if files.is_empty() {
            selection.extend(stacks.into_iter().filter(|file| revision.is_tracked(file)));
        }
        has_new_root |= files.is_empty();
        selection.extend(files.into_iter().filter(|file| !named.covers(file)).take(1));
    }
    if has_new_root {
        // The new root may be an old one that was renamed, so read the deleted roots too.
        let files = revision.files().filter(|file| is_configuration(file));
        let deleted = files.filter(|file| !named.covers(file) && !exists(disk, file));
        selection.extend(
            deleted
                .filter(|file| exists(revision, file))
                .map(Path::to_owned),
        );
    }
    selection.stable_sort();
    selection.dedup();
    selection
}

/// The Terraform and Terragrunt files in `folder`, symlinks last.
fn configuration(sources: &dyn Sources, folder: &Path) -> Vec<PathBuf> {
    let mut entries = sources.entries(folder).unwrap_or_default();
    entries.stable_sort_by_key(|entry| entry.kind != EntryKind::File);
    let files = entries.iter().map(|entry| folder.join(&entry.name));
    files
        .filter(|file| is_configuration(file) && exists(sources, file))
        .collect()
}

fn is_configuration(file: &Path) -> bool {
    let role = FileRole::of_path(file);
    role.is_some_and(|role| !role.is_var_file())
}

fn exists(sources: &dyn Sources, path: &Path) -> bool {
    sources.resolve(&sources.directory().join(path)).is_ok()
}
