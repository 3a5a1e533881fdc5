//! Works through the stack files of a repository, and through the stacks that they nest.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::{Evaluator, Marks, Value};
use akslint_model::{Location, Unknown};

use super::file::{self, Entry};
use super::{GENERATED_FOLDER, Generated, Stacks, Unread, origin};
use crate::fs::{FileRole, Folder, Repository};
use crate::modules::Modules;
use crate::options::Options;
use crate::parallel;
use crate::terragrunt::context::{FileLog, SharedReads, UnitContext, UnitReads};
use crate::terragrunt::presence::Presence;

/// All stacks together may spend this many times the evaluation steps that one may.
const STACKS_AT_LIMIT: usize = 10;

pub(crate) struct Generator<'s> {
    repository: &'s Repository<'s>,
    options: &'s Options,
    shared: SharedReads,
    stacks: Stacks<'s>,
    /// The evaluation steps that all stacks have spent.
    steps: usize,
}

/// What has come of one stack file that the walk found.
#[derive(Default)]
struct Expansion {
    /// The folders of the stack and of all that it generates.
    folders: Vec<PathBuf>,
    sources: Vec<PathBuf>,
    steps: usize,
}

/// An [`Entry`] with its source found.
struct Child<'s> {
    name: akslint_eval::Text,
    folder: PathBuf,
    generated: Generated<'s>,
}

impl<'s> Generator<'s> {
    pub(crate) fn new(repository: &'s Repository<'s>, options: &'s Options) -> Self {
        Self {
            repository,
            options,
            shared: SharedReads::default(),
            stacks: Stacks::default(),
            steps: 0,
        }
    }

    /// What the stack files in `folders` generate. They are read one after the other, because a
    /// stack may read what an earlier one generates.
    pub(in crate::terragrunt) fn generate(
        mut self,
        modules: &Modules<'_>,
        folders: &[Folder],
    ) -> Stacks<'s> {
        let files = folders
            .iter()
            .flat_map(|folder| folder.with_role(FileRole::UnitStack));
        let files: Vec<_> = files.collect();
        parallel::for_each(&files, |file| {
            file.target()
                .map(|target| self.repository.parsed(target).ok())
                .ok();
        });
        let mut expansions = Vec::new();
        for folder in files.iter().filter_map(|file| file.path.parent()) {
            if !self.stacks.catalog.contains(folder)
                && !self.stacks.is_left_over(self.repository, folder)
            {
                let mut expansion = self.expand(modules, folder);
                // A stack that leads back to itself is still a stack of its own.
                expansion.sources.retain(|source| source != folder);
                self.stacks.catalog.extend(expansion.sources);
                expansions.push((folder, expansion.folders));
            }
        }
        // A stack may have been expanded before another one turned out to use it as a source.
        for (folder, generated) in expansions {
            if self.stacks.catalog.contains(folder) {
                self.forget(&generated);
            }
        }
        self.stacks
    }

    fn forget(&mut self, folders: &[PathBuf]) {
        for folder in folders {
            self.stacks.generated.remove(folder);
        }
    }

    /// Generates the stack in `top`, and those nested in it.
    fn expand(&mut self, modules: &Modules<'_>, top: &Path) -> Expansion {
        let mut expansion = Expansion::default();
        let own = Generated {
            is_stack: true,
            ..Generated::default()
        };
        self.stacks.generated.insert(top.to_owned(), own);
        expansion.folders.push(top.to_owned());
        let mut pending = vec![top.to_owned()];
        while let Some(folder) = pending.pop() {
            let children = match self.read(modules, &folder, &mut expansion) {
                Ok(children) => children,
                // A limit refuses the whole stack, and any other fault only this part of it.
                Err(unit) if unit.exceeded_limit.is_some() => {
                    self.forget(&expansion.folders);
                    self.stacks.units.insert(top.to_owned(), Vec::new());
                    self.stacks.generated.insert(top.to_owned(), *unit);
                    break;
                }
                Err(unit) => {
                    self.stacks.generated.insert(folder.clone(), *unit);
                    Vec::new()
                }
            };
            let mut units = Vec::new();
            for child in children {
                let (name, is_stack) = (child.name.clone(), child.generated.is_stack);
                let folder = self.add(child);
                expansion.folders.push(folder.clone());
                if is_stack {
                    pending.push(folder);
                } else {
                    units.push((name, folder));
                }
            }
            self.stacks.units.insert(folder, units);
        }
        expansion
    }

    /// Copies `child` into its folder, or into one with a number after it if that is taken, and
    /// returns the folder.
    fn add(&mut self, child: Child<'s>) -> PathBuf {
        let Child {
            mut folder,
            generated,
            ..
        } = child;
        if self
            .stacks
            .generated
            .get(&folder)
            .is_some_and(|other| generated.is_stack || !other.is_stack)
        {
            folder
                .as_mut_os_string()
                .push(format!("~{}", self.stacks.generated.len()));
        }
        let mut originals: Vec<_> = generated.original.iter().cloned().collect();
        // With `no_dot_terragrunt_stack`, the source is copied over the user's own files.
        if let Ok((there, _)) = self.repository.target(&folder)
            && !there.iter().any(|name| name == GENERATED_FOLDER)
        {
            originals.push(there.to_owned());
        }
        self.repository.copy(originals, &folder);
        self.stacks.generated.insert(folder.clone(), generated);
        folder
    }

    /// The children of the stack in `folder`. If it cannot be read, the unit that takes its place.
    fn read(
        &mut self,
        modules: &Modules<'_>,
        folder: &Path,
        expansion: &mut Expansion,
    ) -> Result<Vec<Child<'s>>, Box<Generated<'s>>> {
        let stack = self
            .stacks
            .generated
            .get(folder)
            .cloned()
            .unwrap_or_default();
        let log = FileLog::new(self.repository);
        log.extend(&stack.files);
        let evaluator = Evaluator::new(&log);
        let spent = expansion.steps.max(self.steps / STACKS_AT_LIMIT);
        evaluator.spend(spent).ok();
        let no_outputs =
            |_: &Path, at: &Location| Value::unknown("a stack has no dependencies", at.clone());
        let context = UnitContext {
            evaluator: &evaluator,
            repository: self.repository,
            options: self.options,
            log: &log,
            shared: &self.shared,
            stacks: &self.stacks,
            folder,
            outputs: &no_outputs,
            reads: UnitReads::default(),
        };
        let listed = Folder::new(
            self.repository,
            folder,
            self.repository.listing(folder).unwrap_or_default(),
        );
        let path = listed
            .with_role(FileRole::UnitStack)
            .next()
            .map_or(folder, |file| &file.path);
        let stack_file = context.file(path).unwrap_or(path);
        let entries = file::entries(self.repository, &context, path, stack.autoinclude.as_ref());
        let children = entries.map(|entries| {
            let child = |entry| {
                self.child(
                    &context,
                    modules,
                    (&stack, stack_file),
                    entry,
                    &mut expansion.sources,
                )
            };
            entries.into_iter().filter_map(child).collect::<Vec<_>>()
        });

        let whole = self.repository.whole_file(stack_file);
        let exceeded_limit = evaluator.exceeded_limit().cloned();
        let exceeded_limit = exceeded_limit.or_else(|| match evaluator.spend(0) {
            Err(akslint_eval::Fault::Limit(limit)) => Some((limit, whole.clone())),
            _ => None,
        });
        let steps = evaluator.steps_spent() - spent;
        (expansion.steps, self.steps) = (expansion.steps + steps, self.steps + steps);
        let files: Arc<[_]> = log.since(0).into();
        match children {
            Ok(mut children) if exceeded_limit.is_none() => {
                for child in &mut children {
                    child.generated.files = Arc::clone(&files);
                }
                Ok(children)
            }
            failed => {
                let cause = failed
                    .err()
                    .and_then(|it| Some(Unknown::clone(&it.as_unknown()?.cause)));
                let unread = Unread {
                    source: String::new(),
                    cause: cause
                        .unwrap_or_else(|| Unknown::new("this stack cannot be read", whole)),
                    may_hold_aks: exceeded_limit.is_none(),
                };
                Err(Box::new(Generated {
                    is_stack: false,
                    autoinclude: None,
                    files,
                    unread: Some(unread),
                    exceeded_limit,
                    ..stack
                }))
            }
        }
    }

    /// What `entry` of `stack` generates, if anything. Its source is added to `sources`.
    fn child(
        &self,
        context: &UnitContext<'_, '_>,
        modules: &Modules<'_>,
        (stack, stack_file): (&Generated<'s>, &Path),
        entry: Entry<'s>,
        sources: &mut Vec<PathBuf>,
    ) -> Option<Child<'s>> {
        let block = &entry.block;
        let by_name = || {
            context
                .folder
                .join(GENERATED_FOLDER)
                .join(entry.name.replace(['/', '.'], "_"))
        };
        let folder = file::folder_of(context, block).unwrap_or_else(by_name);
        let source = block
            .get(context, "source")
            .unwrap_or_else(|| (Value::null(), entry.header.clone()));
        let mut origin = origin::find(
            context,
            modules,
            &entry,
            &source,
            (&folder, stack.original.as_deref()),
        );
        if entry.is_stack && stack.calls.contains(&entry.header) {
            origin.folder = Err(Unread {
                source: String::new(),
                cause: Unknown::new(
                    "this stack generates itself without end",
                    entry.header.clone(),
                ),
                may_hold_aks: true,
            });
        }
        sources.extend(origin.catalog);
        let presence = stack.presence.clone().and(entry.presence.clone());
        let excludes = self.options.excludes.as_ref();
        if matches!(presence, Presence::Absent)
            || excludes.is_some_and(|it| it.matches(&folder, true))
        {
            return None;
        }
        let is_assumed = source.0.marks().has(Marks::ENVIRONMENT);
        let autoinclude = block.contents.body.blocks_of("autoinclude").next();
        let generated = Generated {
            is_stack: entry.is_stack && origin.folder.is_ok(),
            values: block
                .get(context, "values")
                .map(|(values, _)| (values, stack_file.to_owned())),
            autoinclude: autoinclude.map(|autoinclude| block.nested(autoinclude)),
            calls: stack.calls.iter().cloned().chain([entry.header]).collect(),
            files: Arc::default(),
            presence,
            assumed: (stack.assumed.clone().or(entry.assumed)).or(is_assumed.then_some(source.1)),
            inexact: stack.inexact.clone().or(origin.inexact.map(Arc::new)),
            original: origin.folder.as_ref().ok().cloned(),
            unread: origin.folder.err(),
            exceeded_limit: None,
        };
        Some(Child {
            name: entry.name,
            folder,
            generated,
        })
    }
}
