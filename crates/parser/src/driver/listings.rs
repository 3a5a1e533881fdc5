//! Finds the values that the code lists for a missing variable or for the workspace.
//!
//! The run is evaluated with a placeholder for each such input, while a [`KeyWatcher`] notes what
//! the placeholders are matched with. That follows them through locals, modules and functions.

use std::collections::BTreeSet;

use akslint_eval::{Declaration, Evaluator, Kind};

use super::host::RunHost;
use super::key_watcher::{Evidence, KeyWatcher};
use super::probe::Probe;
use crate::discovery::{Input, Listing, MAX_RUNS, RunSpec};

/// The values that may be listed for an input, before each is tried.
#[derive(Default)]
struct Candidates {
    values: BTreeSet<String>,
    /// Those of `values` for which Terraform may fail on a missing key.
    doubtful: BTreeSet<String>,
    is_exhaustive: bool,
}

/// What a run with one value of an input shows.
struct Trial {
    /// Whether Terraform fails, because the value is not a key of some map.
    has_missed: bool,
    /// Whether an AKS figure depends on the value.
    matters: bool,
}

impl Probe<'_> {
    pub(super) fn find_listings(&self, run: &RunSpec, inputs: &[Input]) -> Vec<Listing> {
        let placeholders: Vec<_> = (0..inputs.len()).map(|n| format!("akslint{n}x")).collect();
        let placeholders: Vec<_> = placeholders.iter().map(String::as_str).collect();
        let mut probed = run.clone();
        for (input, placeholder) in inputs.iter().zip(&placeholders) {
            input.set(self.project, &mut probed, placeholder, false);
        }
        let watcher = self.watcher(run, &placeholders);
        if self.evaluate(&probed, Some(&watcher)).is_none() {
            return Vec::new();
        }
        let listing = |(index, input): (usize, &Input)| {
            let rejections = self.rejections(run, input, placeholders[index]);
            self.listing(run, input, Candidates::of(rejections, watcher.take(index)))
        };
        inputs.iter().enumerate().filter_map(listing).collect()
    }

    /// Those `candidates` that Terraform accepts, if they are few and a figure depends on them.
    fn listing(&self, run: &RunSpec, input: &Input, candidates: Candidates) -> Option<Listing> {
        let Candidates {
            values,
            doubtful,
            is_exhaustive,
        } = candidates;
        (values.len() <= 2 * MAX_RUNS).then_some(())?;
        let trial = |value: &String| self.trial(run, input, value);
        let is_accepted = |value: &String| {
            self.rejections(run, input, value).is_empty()
                && !(doubtful.contains(value) && trial(value).has_missed)
        };
        let values: Vec<_> = values.into_iter().filter(is_accepted).collect();
        (values.len() <= MAX_RUNS).then_some(())?;
        // A failure hides what depends on the value, so it proves nothing.
        let telling = values
            .iter()
            .map(trial)
            .find(|it| it.matters || !it.has_missed)?;
        telling.matters.then(|| Listing {
            input: input.clone(),
            values,
            is_exhaustive,
        })
    }

    fn trial(&self, run: &RunSpec, input: &Input, value: &str) -> Trial {
        let (mut tried, watcher) = (run.clone(), self.watcher(run, &[value]));
        input.set(self.project, &mut tried, value, true);
        let outcome = self.evaluate(&tried, Some(&watcher));
        Trial {
            has_missed: watcher.take(0).has_missed,
            matters: outcome.is_some_and(|(_, is_traced)| is_traced),
        }
    }

    /// For each `validation` of `input` that `value` fails, what its condition matches `value` with.
    fn rejections(&self, run: &RunSpec, input: &Input, value: &str) -> Vec<Evidence> {
        let variable = match input {
            Input::Variable(name) => run.module(self.project).variable(name),
            Input::Workspace => None,
        };
        let blocks = variable.into_iter().flat_map(Declaration::layers);
        let conditions = blocks.flat_map(|(file, block)| {
            let validations = block.body.blocks_of("validation");
            validations.filter_map(move |it| Some((file, it.body.attribute("condition")?)))
        });
        let mut conditions = conditions.peekable();
        if conditions.peek().is_none() || self.is_spent_by(run) {
            return Vec::new();
        }
        let (mut tried, watcher) = (run.clone(), self.watcher(run, &[value]));
        input.set(self.project, &mut tried, value, false);
        let host = RunHost::for_probe(self.project, Some(&watcher));
        let evaluator = Evaluator::new(&host);
        let root = host.upstream.add_root(&evaluator, tried);
        let rejections = conditions.filter_map(|(file, condition)| {
            let holds = evaluator.evaluate_in(root, &file.source, &condition.value);
            Some(watcher.take(0)).filter(|_| matches!(holds.kind(), Kind::Bool(false)))
        });
        let rejections = rejections.collect();
        self.budget.add(&run.root, evaluator.steps_spent());
        rejections
    }

    fn watcher(&self, run: &RunSpec, texts: &[&str]) -> KeyWatcher<'_> {
        let directory = run.module(self.project).directory();
        KeyWatcher::new(self.project.repository, directory, texts)
    }
}

impl Candidates {
    /// The candidates, given what the validations that reject the placeholder matched it with, and
    /// what the rest of the code did.
    fn of(validations: Vec<Evidence>, code: Evidence) -> Self {
        let mut in_open_validations = BTreeSet::new();
        for Evidence {
            keys,
            compared,
            has_open_test,
            ..
        } in validations
        {
            let values = &keys | &compared;
            if !has_open_test && !values.is_empty() {
                return Self {
                    values,
                    is_exhaustive: true,
                    ..Self::default()
                };
            }
            in_open_validations.extend(values);
        }
        let Some(required) = code.required_keys else {
            return Self {
                values: &code.keys | &in_open_validations,
                ..Self::default()
            };
        };
        // `var.stage == "dev" ? 1 : local.nodes[var.stage]` works for `dev` too.
        let values = &code.keys | &code.compared;
        Self {
            doubtful: &values - &required,
            values,
            is_exhaustive: !code.has_open_test,
        }
    }
}
