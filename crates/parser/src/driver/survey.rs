//! What a check of the whole repository has learnt, so that after an edit a part is enough.
//!
//! The part is the roots that read the edited files, and those that are [tied](super::ties) to them.
//! It goes through the same code as the whole. What a part cannot tell, such as which root a var file
//! belongs to, is taken from the survey, once it is shown to be unchanged. If it has changed, there is
//! no part, and the whole is checked again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use akslint_model::sort::distinct;
use akslint_model::{Fetchable, Gap, IgnoreComment, Inventory, Location, RunId, SyntaxError};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::evaluation::{Evaluation, Linked};
use super::file_notes::is_file_gap;
use super::ties::{self, Ties};
use super::unread_roots::has_broken_file;
use super::var_file_notes::roots_with_aks;
use crate::discovery::{Assignment, Layout, Project, Selector};
use crate::error::Error;
use crate::fs::{FileRole, Folder, FolderFile};
use crate::parallel;
use crate::terragrunt::Unit;

/// Some roots of a repository, which share nothing with the others.
#[derive(Debug)]
pub struct Part {
    /// Their runs, with the notes on all files of the repository.
    pub inventory: Inventory,
    /// Their folders, as reports name them.
    pub roots: BTreeSet<String>,
}

/// What is known of each root and each file.
pub(super) struct Survey {
    pub(super) layout: Layout,
    /// As [`Units::outline`](crate::terragrunt::Units::outline).
    units: BTreeSet<(PathBuf, PathBuf)>,
    roots: BTreeMap<PathBuf, Root>,
    assignments: FxHashMap<PathBuf, Assignment>,
    /// The var files that [any root may affect](crate::discovery::VarFiles::is_unsettled).
    unsettled: BTreeSet<PathBuf>,
    syntax_errors: Vec<SyntaxError>,
    ignores: Vec<IgnoreComment>,
    /// The gaps for files that were not checked, each with the root and the environment of its run.
    file_gaps: Vec<(String, Option<String>, Gap)>,
}

/// What is known of one root.
struct Root {
    /// The files that it reads, and the folders of its modules.
    inputs: FxHashSet<OsString>,
    ties: Ties,
    shape: Shape,
    reads_states: bool,
    /// Whether one of its files does not parse. It may then have pools in any root's subnets.
    is_broken: bool,
    unfetched: Vec<Fetchable>,
    /// The entries of `akslint.toml` that apply in it.
    entries: Vec<Location>,
}

/// What the notes on files, and the roots that read its state, take from a root.
#[derive(Default, PartialEq, Eq)]
struct Shape {
    /// The environment and the var files of each run.
    runs: Vec<(Option<String>, Vec<PathBuf>)>,
    /// The environment of its first run with a cluster, a pool, or a subnet that a pool uses.
    first_with_aks: Vec<Option<String>>,
    is_refused: bool,
}

/// What a check of a part has found out, for [`Survey::update`].
pub(super) struct Update {
    roots: BTreeMap<PathBuf, Root>,
    /// Var files, each with whether it is unsettled.
    var_files: Vec<(PathBuf, bool)>,
}

impl Survey {
    /// Links the `evaluation` of `roots`. There is no survey if the check cannot be made in parts.
    pub(super) fn take(
        context: &Context<'_>,
        roots: &[&Path],
        evaluation: Evaluation<'_>,
    ) -> Result<(Inventory, Option<Self>), Error> {
        if !is_divisible(context) {
            return Ok((evaluation.link(None)?.inventory, None));
        }
        let (inventory, roots) = link(context, roots, evaluation, None)?;
        let shapes = || roots.values().map(|root| &root.shape);
        // A repository with no cluster at all gets a note, which no one root accounts for.
        if shapes().any(|it| it.is_refused) || shapes().all(|it| it.first_with_aks.is_empty()) {
            return Ok((inventory, None));
        }
        let (project, var_files) = (context.project, context.selector.var_files);
        let files = project.tree.files();
        let files: Vec<_> = files.filter(|(_, it)| it.role.is_var_file()).collect();
        let assign = |(folder, file)| {
            let assignment = var_files.assignment(folder, file);
            (file.path.clone(), assignment)
        };
        let unsettled = files.iter().filter(|it| var_files.is_unsettled(it.0, it.1));
        let gaps = inventory
            .extraction
            .gaps
            .iter()
            .filter(|it| is_file_gap(it));
        let with_run = |gap: &Gap| {
            let run = &inventory[gap.resource.run];
            (run.root.clone(), run.environment.clone(), gap.clone())
        };
        let survey = Self {
            layout: Layout::of(&context.selector),
            units: project.units.outline(),
            roots,
            assignments: parallel::map(&files, |&file| assign(file)).collect(),
            unsettled: unsettled.map(|(_, file)| file.path.clone()).collect(),
            syntax_errors: inventory.extraction.syntax_errors.clone(),
            ignores: inventory.extraction.ignores.clone(),
            file_gaps: gaps.map(with_run).collect(),
        };
        context.budget.unless_cancelled()?;
        Ok((inventory, Some(survey)))
    }

    /// The roots that read the file at `path`, in path order.
    pub(super) fn readers(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let folder = path.parent().filter(|_| FileRole::of_path(path).is_some());
        let reads = move |root: &Root| {
            let mut paths = folder.into_iter().chain([path]);
            paths.any(|path| root.inputs.contains(path.as_os_str()))
        };
        let readers = self.roots.iter().filter(move |(_, root)| reads(root));
        readers.map(|(path, _)| &**path)
    }

    /// Checks the part that the `edited` files affect, unless it takes the whole. Each of them must
    /// have kept its [`Outline`](crate::discovery::Outline).
    pub(super) fn after_edits(
        &self,
        context: &Context<'_>,
        edited: &[&Path],
    ) -> Result<Option<(Part, Update)>, Error> {
        let Some(affected) = self.affected_by(context.project, edited) else {
            return Ok(None);
        };
        let mut group = self.group_of(affected.clone());
        if group.len() == self.roots.len() || context.project.units.outline() != self.units {
            return Ok(None);
        }
        let Some(var_files) = self.reassign(context, edited, &affected) else {
            return context.budget.unless_cancelled().map(|()| None);
        };
        loop {
            let (part, roots) = self.check(context, &group, edited)?;
            let is_same = |(path, new): (&PathBuf, &Root)| {
                self.roots.get(path).is_some_and(|it| it.shape == new.shape)
            };
            if !roots.iter().all(is_same) {
                return Ok(None);
            }
            // The edit may have tied the group to more roots.
            let mut wider = group.clone();
            let all = self.roots.iter();
            let all = all.map(|(path, old)| (&**path, &roots.get(path).unwrap_or(old).ties));
            ties::close(&mut wider, all);
            if wider.len() == group.len() {
                return Ok(Some((part, Update { roots, var_files })));
            }
            let known = wider.iter().filter_map(|it| self.roots.get_key_value(*it));
            group = self.group_of(known.map(|(path, _)| &**path).collect());
        }
    }

    /// Takes in the `update` that came with `part`.
    pub(super) fn update(&mut self, part: &Part, update: Update) {
        self.roots.extend(update.roots);
        self.ignores.clone_from(&part.inventory.extraction.ignores);
        for (path, is_unsettled) in update.var_files {
            if is_unsettled {
                self.unsettled.insert(path);
            } else {
                self.unsettled.remove(&path);
            }
        }
    }

    /// The part around `roots`, while no file is edited.
    pub(super) fn around(
        &self,
        context: &Context<'_>,
        roots: BTreeSet<&Path>,
    ) -> Result<Part, Error> {
        Ok(self.check(context, &self.group_of(roots), &[])?.0)
    }

    /// The roots whose runs `edited` may change; `None` if it is not known which.
    fn affected_by(&self, project: &Project<'_>, edited: &[&Path]) -> Option<BTreeSet<&Path>> {
        let mut affected = BTreeSet::new();
        for &file in edited {
            let mut readers = self.readers(file).peekable();
            readers.peek()?;
            affected.extend(readers);
            let assignment = self.assignments.get(file);
            let may_set_backend = project.units.using(file).next().is_some()
                || assignment.is_some_and(|it| it.claimants.is_err());
            if may_set_backend {
                let readers = self.roots.iter().filter(|(_, root)| root.reads_states);
                affected.extend(readers.map(|(path, _)| &**path));
            }
        }
        let is_whole = affected.iter().all(|root| !self.roots[*root].is_broken);
        is_whole.then_some(affected)
    }

    /// `roots`, with all that must be checked with them.
    fn group_of<'s>(&'s self, mut roots: BTreeSet<&'s Path>) -> BTreeSet<&'s Path> {
        let all = || self.roots.iter().map(|(path, root)| (&**path, root));
        roots.extend(all().filter(|(_, it)| it.is_broken).map(|(path, _)| path));
        ties::close(&mut roots, all().map(|(path, root)| (path, &root.ties)));
        roots
    }

    /// Assigns again each var file that the edits may give to another root. It returns those files,
    /// each with whether it is unsettled, or `None` if an assignment has changed.
    fn reassign(
        &self,
        context: &Context<'_>,
        edited: &[&Path],
        affected: &BTreeSet<&Path>,
    ) -> Option<Vec<(PathBuf, bool)>> {
        let Selector {
            project, var_files, ..
        } = context.selector;
        let links = project.tree.files().filter(|(_, file)| {
            file.is_link() && file.target().is_ok_and(|it| edited.contains(&it))
        });
        let own = edited.iter().filter_map(|path| project.tree.file(path));
        let mut files: Vec<_> = own.chain(links).collect();
        // Every other file has a part in what a root declares, or in what its figures depend on.
        let is_environment = |(_, file): &(_, &FolderFile)| {
            file.role == FileRole::VarFile && project.units.using(&file.path).next().is_none()
        };
        if !files.iter().all(is_environment)
            || edited.iter().any(|it| FileRole::of_path(it).is_none())
        {
            let scopes = distinct(affected.iter().flat_map(|it| it.ancestors()));
            files.extend(scopes.iter().flat_map(|scope| var_files.in_scope(scope)));
            files.extend(self.unsettled.iter().filter_map(|it| project.tree.file(it)));
        }
        files.retain(|(_, file)| file.role.is_var_file());
        let reassign = |(folder, file)| {
            let new = var_files.assignment(folder, file);
            (self.assignments.get(&file.path) == Some(&new))
                .then(|| (file.path.clone(), var_files.is_unsettled(folder, file)))
        };
        parallel::map(&files, |&file| reassign(file)).collect()
    }

    /// Evaluates and links `group`, and adds what the survey knows of the rest.
    fn check(
        &self,
        context: &Context<'_>,
        group: &BTreeSet<&Path>,
        edited: &[&Path],
    ) -> Result<(Part, BTreeMap<PathBuf, Root>), Error> {
        let members: Vec<_> = group.iter().copied().collect();
        let others = self.roots.iter();
        let others = others.filter(|(_, it)| !it.unfetched.is_empty() || !it.entries.is_empty());
        let others: Vec<_> = others.filter(|it| !group.contains(&**it.0)).collect();

        let mut evaluation = Evaluation::of_part(context, members.clone())?;
        evaluation.unfetched_elsewhere = (others.iter())
            .flat_map(|(_, root)| root.unfetched.iter().cloned())
            .collect();
        let (mut inventory, roots) = link(context, &members, evaluation, Some(edited))?;

        let name = |path: &&Path| context.project.repository.display_path(path);
        let edited: Vec<_> = edited.iter().map(name).collect();
        let runs = inventory.each_run();
        let runs: FxHashMap<_, _> = runs.map(|(id, run)| (run.key(), id)).collect();
        let own_gap = |(root, environment, gap): &(String, Option<String>, Gap)| {
            let mut gap = gap.clone();
            gap.resource.run = *runs.get(&(root, environment.as_deref()))?;
            Some(gap)
        };
        let gaps: Vec<_> = self.file_gaps.iter().filter_map(own_gap).collect();
        let is_kept = |it: &&IgnoreComment| edited.iter().all(|path| path != it.location.path());

        let notes = &mut inventory.extraction;
        notes.gaps.extend(gaps);
        notes.syntax_errors.clone_from(&self.syntax_errors);
        (notes.ignores).extend(self.ignores.iter().filter(is_kept).cloned());
        let used = others.iter().flat_map(|(_, root)| &root.entries);
        let used: FxHashSet<_> = used.map(Location::range).collect();
        (notes.unused_entries).retain(|entry| !used.contains(&entry.range()));
        let part = Part {
            inventory,
            roots: members.iter().map(name).collect(),
        };
        Ok((part, roots))
    }
}

/// Whether roots can affect each other only through their [`Ties`].
fn is_divisible(context: &Context<'_>) -> bool {
    let Project { options, tree, .. } = context.project;
    let is_stack = |it: &Folder| it.has(FileRole::UnitStack) || it.has(FileRole::Components);
    !context.is_narrowed()
        && options.repositories.is_empty()
        && options.descriptions.estate.is_none()
        && !options.descriptions.may_link_roots()
        && !tree.folders().iter().any(is_stack)
        && context.selector.is_wholly_selected()
}

/// Links the `evaluation` of `roots`, and notes what it shows of each.
fn link(
    context: &Context<'_>,
    roots: &[&Path],
    evaluation: Evaluation<'_>,
    only: Option<&[&Path]>,
) -> Result<(Inventory, BTreeMap<PathBuf, Root>), Error> {
    let project = context.project;
    let as_written = |&path: &&Path| (path.to_owned(), Root::as_written(&context.selector, path));
    let mut roots: BTreeMap<_, _> = parallel::map(roots, as_written).collect();
    for ((_, spec), (_, outcome)) in evaluation.specs.iter().zip(&evaluation.outcomes) {
        let root = (roots.entry(spec.root.clone()))
            .or_insert_with(|| Root::as_written(&context.selector, &spec.root));
        let files: Vec<_> = spec.var_files().map(Path::to_owned).collect();
        let targets = files.iter().filter_map(|it| project.var_file_target(it));
        for path in targets.chain(outcome.reads.paths.iter().map(PathBuf::as_path)) {
            root.add_input(path);
        }
        for upstream in &outcome.reads.roots {
            root.ties.want_root(upstream);
        }
        root.ties.add_run(&outcome.resources);
        root.reads_states |= outcome.reads.states;
        root.unfetched
            .extend_from_slice(&outcome.resources.unfetched);
        root.shape.runs.push((spec.environment.clone(), files));
        root.shape.is_refused |= outcome.is_refused;
    }

    let Linked { inventory, specs } = evaluation.link(only)?;
    for (path, run) in roots_with_aks(&specs, &inventory) {
        if let Some(root) = roots.get_mut(path) {
            (root.shape.first_with_aks).push(inventory[run].environment.clone());
        }
    }
    let paths: FxHashMap<RunId, _> = specs.iter().map(|(run, it)| (*run, &it.root)).collect();
    for (run, entry) in &inventory.extraction.used_entries {
        if let Some(root) = paths.get(run).and_then(|&path| roots.get_mut(path)) {
            root.entries.push(entry.clone());
            root.ties.use_entry(entry);
        }
    }
    Ok((inventory, roots))
}

impl Root {
    /// What the text of the root in `path` shows, before it is evaluated.
    fn as_written(selector: &Selector<'_>, path: &Path) -> Self {
        let Selector {
            project, var_files, ..
        } = selector;
        let mut root = Self {
            inputs: FxHashSet::default(),
            ties: Ties::of_root(path),
            shape: Shape::default(),
            reads_states: false,
            is_broken: has_broken_file(project, path),
            unfetched: Vec::new(),
            entries: Vec::new(),
        };
        for module in project.modules.closure(project.module_folders(path)) {
            root.add_input(&module.folder.path);
            // A module that is a root too is not blamed for what its callers' findings show.
            if module.folder.path != path {
                root.ties.want_root(&module.folder.path);
            }
            for link in module.folder.files().iter().filter(|file| file.is_link()) {
                root.add_input(link.target().unwrap_or(&link.path));
            }
        }
        let unit = project.units.get(path).into_iter();
        for file in unit.flat_map(Unit::used_files) {
            root.add_input(file);
        }
        let near = var_files.in_scope(path).map(|(_, file)| &*file.path);
        for file in near.chain(var_files.environments_of(path)) {
            root.add_input(project.var_file_target(file).unwrap_or(file));
        }
        root
    }

    fn add_input(&mut self, path: &Path) {
        if !self.inputs.contains(path.as_os_str()) {
            self.inputs.insert(path.into());
        }
    }
}
