//! Reads the git revision that the work tree is compared with.

mod fork;
mod renames;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use akslint_model::{Base, Inventory, paths};
use rustc_hash::FxHashSet;

use super::Parser;
use crate::discovery::NamedPaths;
use crate::error::Error;
use crate::fs::{EntryKind, FileRole, Git, Revision, Sources, git_top_level};
use crate::options::{Environment, Options, Override, PathsMode};

/// Reads what `options` selects, and the roots of `now`, as they were where HEAD left `reference`.
pub fn parse_base(
    disk: &dyn Sources,
    options: &Options,
    reference: &str,
    now: &Inventory,
) -> Result<Base, Error> {
    if reference.trim().is_empty() {
        let cure = "name a branch, tag or commit, such as origin/main";
        return Err(Error::usage(format!("--base is empty; {cure}")));
    }
    let refuse = |why: &dyn Display| Error::usage(format!("--base {reference}: {why}"));
    let named = NamedPaths::resolve(disk, options)?;
    let git = repository(disk, &named).map_err(|why| refuse(&why))?;
    let commit = fork::find(git, reference).map_err(|why| refuse(&why))?;
    let revision = Revision::open(disk, git, &commit, &named_inputs(disk, options, &named));
    let revision = revision.map_err(|why| refuse(&why))?;

    let options = options_at(&revision, options, selection(disk, &revision, &named, now));
    let inventory = match options.paths.as_slice() {
        [] => Ok(Inventory::default()),
        _ => Parser::new(&revision, None).parse(&options),
    };
    if let Some(file) = revision.lost() {
        let file = paths::relative(disk.directory(), file);
        return Err(refuse(&format_args!(
            "this clone lacks that revision's {file}; if it is a partial clone, run \
             `git fetch --refetch --no-filter`, or clone with no filter"
        )));
    }
    let mut inventory =
        inventory.map_err(|why| refuse(&format_args!("at that revision, {why}")))?;
    renames::follow(&mut inventory, now, |run| {
        let mut files = run.var_files.iter();
        configuration(disk, &paths::resolve(disk.directory(), &run.root)).is_empty()
            || files.any(|file| !exists(disk, file.as_ref()))
    });
    Ok(Base::new(reference, commit, inventory))
}

/// The one repository that holds all of `named`.
fn repository<'t>(disk: &dyn Sources, named: &'t NamedPaths) -> Result<Git<'t>, String> {
    let shown = |path| paths::relative(disk.directory(), path);
    match named.tops.as_slice() {
        [top] if git_top_level(disk, top).is_some() => Ok(Git(top)),
        [top] => Err(format!(
            "`{}` is in no git repository; run akslint in a clone, or leave --base out",
            shown(top)
        )),
        _ => Err("the paths are not all in one git repository; check each by itself".to_owned()),
    }
}

/// The var files and checkouts that `options` names.
fn named_inputs(disk: &dyn Sources, options: &Options, named: &NamedPaths) -> Vec<PathBuf> {
    let checkouts = options.checkouts.iter().map(|checkout| &checkout.path);
    let spelled = options.environments.iter().flat_map(|it| &it.var_files);
    let written = named.var_files.keys().chain(checkouts).chain(spelled);
    let written = written.map(|path| paths::resolve(disk.directory(), path));
    written.chain(named.var_files.values().cloned()).collect()
}

/// `options` for `paths`, without whatever names a file that `revision` lacks.
fn options_at(revision: &Revision<'_>, options: &Options, paths: Vec<PathBuf>) -> Options {
    let mut options = Options {
        paths,
        paths_mode: PathsMode::AtBase,
        ..options.clone()
    };
    options.overrides.retain(|given| match given {
        Override::File(path) => exists(revision, path),
        Override::Variable(_) => true,
    });
    options.checkouts.retain(|it| exists(revision, &it.path));
    let is_whole = |it: &Environment| it.var_files.iter().all(|file| exists(revision, file));
    options.environments.retain(is_whole);
    options
}

/// The paths to name at `revision`. A file that is new, or newly used by a root, selects nothing
/// there, so the roots that it selects now are named as well.
fn selection(
    disk: &dyn Sources,
    revision: &Revision<'_>,
    named: &NamedPaths,
    now: &Inventory,
) -> Vec<PathBuf> {
    let given = named.folders.iter().chain(&named.files);
    let mut selection: Vec<_> = given.filter(|it| exists(revision, it)).cloned().collect();
    let roots = now.runs.iter().filter(|run| run.selected);
    let roots = roots.map(|run| paths::resolve(disk.directory(), &run.root));
    let mut has_new_root = false;
    for root in roots.collect::<FxHashSet<_>>() {
        let files = configuration(revision, &root);
        has_new_root |= files.is_empty();
        selection.extend(files.into_iter().filter(|file| !named.cover(file)).take(1));
    }
    if has_new_root {
        // It may be one that is gone, under another name.
        let files = revision.files().filter(|file| is_configuration(file));
        let gone = files.filter(|file| !named.cover(file) && !exists(disk, file));
        selection.extend(gone.filter(|it| exists(revision, it)).map(Path::to_owned));
    }
    selection.sort_unstable();
    selection
}

/// The Terraform and Terragrunt files in `folder`, symlinks last.
fn configuration(sources: &dyn Sources, folder: &Path) -> Vec<PathBuf> {
    let mut entries = sources.entries(folder).unwrap_or_default();
    entries.sort_by_key(|entry| entry.kind != EntryKind::File);
    let files = entries.iter().map(|entry| folder.join(&entry.name));
    files
        .filter(|file| is_configuration(file) && exists(sources, file))
        .collect()
}

fn is_configuration(file: &Path) -> bool {
    let role = file.file_name().and_then(FileRole::of);
    matches!(role, Some(FileRole::Configuration | FileRole::Unit))
}

fn exists(sources: &dyn Sources, path: &Path) -> bool {
    sources.resolve(&sources.directory().join(path)).is_ok()
}
