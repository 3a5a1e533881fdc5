//! Parsing that keeps its files between checks, and evaluates only what an edit affects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use akslint_eval::syntax::{File, ParseError};
use akslint_eval::{ConstantsOnly, Evaluator, Value};
use akslint_model::{IgnoreComment, Location, SourceFile};
use either::Either;

use super::Parser;
use super::context::Context;
use super::survey::{Part, Survey};
use super::threads::Workshop;
use crate::discovery::{NamedPaths, Outline};
use crate::error::Error;
use crate::fs::{self, FileRole, Sources, is_terraform_file};
use crate::options::Options;

/// Parses one [`Sources`] again and again. It must be told of every change. Paths are absolute, with
/// their symlinks followed.
#[derive(Default)]
pub struct LiveParser {
    workshop: Workshop,
    /// Of the last check of the whole, brought up to date by each [`Part`] since.
    survey: Mutex<Option<Survey>>,
    /// The files that have changed since then, each with what it was.
    edited: BTreeMap<PathBuf, Before>,
}

/// An edited file, as the survey knows it.
enum Before {
    /// It was not parsed, as a data file is not.
    Text,
    Parsed(Outline),
    Broken,
}

impl LiveParser {
    /// Notes that the file at `path` has other contents.
    pub fn file_changed(&mut self, path: &Path) {
        let old = self.workshop.files.parsed(path).cloned();
        self.edited.entry(path.to_owned()).or_insert(match &old {
            None => Before::Text,
            Some(Ok(file)) => Before::Parsed(outline(path, file)),
            Some(Err(_)) => Before::Broken,
        });
        self.workshop.files.forget_file(path);
        self.workshop.discard(old);
    }

    /// Notes that a file or a folder has come or gone.
    pub fn folders_changed(&mut self) {
        self.workshop.files.forget_folders();
        self.forget_survey();
    }

    /// Makes the next check one of the whole.
    pub fn forget_survey(&mut self) {
        self.survey = Mutex::default();
        self.edited.clear();
    }

    /// Whether the last check can be made again in parts.
    pub fn has_survey(&self) -> bool {
        self.survey().is_some()
    }

    /// A parser that shares the parsed files.
    pub fn parser<'s>(&'s self, sources: &'s dyn Sources) -> Parser<'s> {
        let mut parser = Parser::new(sources, None);
        parser.workshop = Either::Right(&self.workshop);
        parser
    }

    /// As [`Self::parser`], for a check of the whole. The later parts build on its last check.
    pub fn surveyor<'s>(&'s mut self, sources: &'s dyn Sources) -> Parser<'s> {
        self.forget_survey();
        let mut parser = self.parser(sources);
        parser.survey = Some(&self.survey);
        parser
    }

    /// The part that the changes since the last check affect, or `None` if it takes a check of the
    /// whole. `options` must be those of that check. After an error the changes still count.
    pub fn affected_part(
        &mut self,
        sources: &dyn Sources,
        options: &Options,
    ) -> Result<Option<Part>, Error> {
        let checked = self.with_survey(sources, options, |survey, context| {
            let keeps_outline = |(path, before): (&PathBuf, &Before)| match before {
                Before::Text => true,
                Before::Parsed(old) => (context.project.repository.parsed(path))
                    .is_ok_and(|file| outline(path, file) == *old),
                Before::Broken => false,
            };
            if !self.edited.iter().all(keeps_outline) {
                return Ok(None);
            }
            let edited: Vec<_> = self.edited.keys().map(PathBuf::as_path).collect();
            survey.after_edits(context, &edited)
        })?;
        let survey = self.survey.get_mut();
        let survey = survey.unwrap_or_else(PoisonError::into_inner).as_mut();
        Ok(checked.zip(survey).map(|((part, update), survey)| {
            survey.update(&part, update);
            self.edited.clear();
            part
        }))
    }

    /// The first `limit` roots that read the file at `path`, and how many more there are. It is
    /// `None` if the last check cannot be made in parts.
    pub fn readers(&self, path: &Path, limit: usize) -> Option<(Vec<PathBuf>, usize)> {
        let survey = self.survey();
        let mut readers = survey.as_ref()?.readers(path);
        let first = readers.by_ref().take(limit).map(Path::to_owned).collect();
        Some((first, readers.count()))
    }

    /// The part around `roots`, which come from [`Self::readers`].
    pub fn part_around(
        &self,
        sources: &dyn Sources,
        options: &Options,
        roots: &[PathBuf],
    ) -> Result<Option<Part>, Error> {
        self.with_survey(sources, options, |survey, context| {
            let roots = roots.iter().map(PathBuf::as_path).collect();
            survey.around(context, roots).map(Some)
        })
    }

    /// Parses `source` as the file at `path` would be, and gives its ignore comments. A data file
    /// is tried as JSON or YAML if its name says so, and any other text passes.
    pub fn try_text(
        &self,
        path: &Path,
        source: Arc<SourceFile>,
    ) -> Result<Vec<IgnoreComment>, ParseError> {
        let attempt = || {
            if path.file_name().is_some_and(is_terraform_file) {
                fs::parse(path, source).map(|file| file.ignores)
            } else {
                decode(path, &source).map(|()| Vec::new())
            }
        };
        match self.workshop.pool() {
            Ok(pool) => pool.install(attempt),
            // The next check reports that.
            Err(_) => Ok(Vec::new()),
        }
    }

    fn survey(&self) -> MutexGuard<'_, Option<Survey>> {
        self.survey.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_survey<T: Send>(
        &self,
        sources: &dyn Sources,
        options: &Options,
        work: impl FnOnce(&Survey, &Context<'_>) -> Result<Option<T>, Error> + Send,
    ) -> Result<Option<T>, Error> {
        let Some(survey) = &*self.survey() else {
            return Ok(None);
        };
        let (parser, named) = (self.parser(sources), NamedPaths::resolve(sources, options)?);
        *parser.memo() = Arc::new(survey.layout.clone().into());
        parser.discover(options, &named, |it| work(survey, it))
    }
}

/// Discovery takes no more from a var file or from Terragrunt's than that it parses.
fn outline(path: &Path, file: &File) -> Outline {
    match FileRole::of_path(path) {
        Some(role) if role.is_terraform() => Outline::of(file),
        _ => Outline::default(),
    }
}

fn decode(path: &Path, source: &Arc<SourceFile>) -> Result<(), ParseError> {
    let (function, format) = match path.extension().and_then(|it| it.to_str()) {
        Some("json") => ("jsondecode", "JSON"),
        Some("yaml" | "yml") => ("yamldecode", "YAML"),
        _ => return Ok(()),
    };
    let (location, text) = (Location::new(source, 0..0), Value::from(source.text()));
    let value = Evaluator::new(&ConstantsOnly).call_function(function, &[text], &location);
    match value.as_unknown() {
        None => Ok(()),
        Some(_) => Err(ParseError {
            message: format!("this is not {format} that Terraform can read"),
            location,
            is_limit: false,
        }),
    }
}

impl std::fmt::Debug for LiveParser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveParser").finish_non_exhaustive()
    }
}
