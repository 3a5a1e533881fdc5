//! From what has been read to a report. It gives the rules what they need to try a remedy on the
//! text: edits from `akslint_edit`, and their evaluation from the parser.

use akslint_edit::Files;
use akslint_eval::syntax::File;
use akslint_model::{Amendment, Edit, Inventory, Report, Run, Slicer};
use akslint_parser::{Parser, Reevaluator, Sources};
use akslint_rules::{Draft, Effort, Texts};

use crate::Error;
use crate::config::Config;

/// An inventory, with the parser that still has its files.
pub(crate) struct Reading<'r> {
    pub(crate) sources: &'r dyn Sources,
    pub(crate) parser: &'r Parser<'r>,
    pub(crate) config: Config,
    pub(crate) inventory: Inventory,
}

impl Reading<'_> {
    /// Applies the rules, and proves their remedies.
    pub(crate) fn report(&self, effort: Effort) -> Result<Report, Error> {
        self.prove(self.draft()?, effort)
    }

    pub(crate) fn draft(&self) -> Result<Draft<'_>, Error> {
        let (inventory, settings) = (&self.inventory, &self.config.settings);
        (self.parser).in_pool(|| akslint_rules::check(inventory, settings))
    }

    pub(crate) fn prove(&self, draft: Draft<'_>, effort: Effort) -> Result<Report, Error> {
        let (sources, config) = (self.sources, &self.config);
        let mut report = if draft.needs_texts() {
            self.parser.reopen(&config.options, |reevaluator| {
                draft.prove(
                    &Repository {
                        reevaluator,
                        sources,
                        config,
                    },
                    effort,
                )
            })?
        } else {
            draft.prove(&WithoutFiles, effort)
        };
        report.config = config.display_path();
        Ok(report)
    }
}

/// The files of a [`Reading`].
struct Repository<'r> {
    reevaluator: &'r Reevaluator<'r>,
    sources: &'r dyn Sources,
    config: &'r Config,
}

impl Files for Repository<'_> {
    fn parsed(&self, path: &str) -> Option<&File> {
        self.reevaluator.parsed(path)
    }

    fn module_of(&self, path: &str) -> Vec<&File> {
        self.reevaluator.module_of(path)
    }
}

impl Texts for Repository<'_> {
    fn placements(&self, model: &Slicer<'_>, amendments: &[Amendment]) -> Vec<Vec<Edit>> {
        let mut found = akslint_edit::placements(self, model, amendments);
        found.retain(|edits| {
            edits
                .iter()
                .all(|edit| self.reevaluator.is_own(edit.location.path()))
        });
        found
    }

    fn literal_edits(&self, model: &Slicer<'_>, amendments: &[Amendment]) -> Option<Vec<Edit>> {
        let edits = WithoutFiles.literal_edits(model, amendments)?;
        edits
            .iter()
            .all(|edit| self.reevaluator.is_own(edit.location.path()))
            .then_some(edits)
    }

    fn has_unread_runs(&self) -> bool {
        self.reevaluator.is_narrowed()
    }

    fn runs_using(&self, path: &str, limit: usize) -> Option<Vec<Run>> {
        self.reevaluator.runs_using(path, limit)
    }

    fn can_evaluate(&self) -> bool {
        self.reevaluator.follows_edits()
    }

    fn evaluate(&self, runs: &[Run], edits: &[Edit]) -> Option<Inventory> {
        let files = Edit::apply_all(edits);
        let mut options = None;
        if let Some((_, text)) = files
            .iter()
            .find(|(place, _)| self.config.is_at(place.path()))
        {
            options = Some(self.config.options_if_edited(self.sources, text).ok()?);
        }
        let files = files.into_iter().map(|(place, text)| (place.path(), text));
        self.reevaluator
            .evaluate(runs, files.collect(), options.as_ref())
    }
}

/// For an inventory whose files cannot be read again. Only literals can be replaced.
pub(crate) struct WithoutFiles;

impl Files for WithoutFiles {
    fn parsed(&self, _: &str) -> Option<&File> {
        None
    }

    fn module_of(&self, _: &str) -> Vec<&File> {
        Vec::new()
    }
}

impl Texts for WithoutFiles {
    fn literal_edits(&self, model: &Slicer<'_>, amendments: &[Amendment]) -> Option<Vec<Edit>> {
        akslint_edit::placements(self, model, amendments)
            .into_iter()
            .next()
    }
}
