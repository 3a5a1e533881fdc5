//! A run for each value that the code lists for a missing variable, or for the workspace.
//!
//! With `local.nodes[var.stage]`, the keys of `nodes` are the stages that people deploy, so each is
//! checked as if a var file set it. Two independent lists do not say which of their values go
//! together, so such a pair is only a [`Guess`]. Nor do a list and a set of var files, unless the
//! files are named after the values.

use std::path::Path;

use akslint_eval::syntax::ExprKind;
use akslint_eval::{Declaration, Module};
use akslint_model::Guess;
use akslint_model::environment::{extended, short_name};
use akslint_model::paths::words;
use memchr::memmem;

use super::probe::{FigureProbe, Input, Listing, MAX_RUNS};
use super::project::Project;
use super::runs::RunSpec;

/// Keys under which a map holds what its other members share. Nobody need deploy them.
const SHARED_KEYS: &[&str] = &[
    "all", "base", "common", "default", "defaults", "global", "shared",
];

/// `runs`, which are all those of one root, with the listed values that each lacks. Unless
/// `may_add_runs`, a run gets only a value that it is named after.
pub(super) fn supply(
    project: &Project<'_>,
    probe: &dyn FigureProbe,
    runs: &[RunSpec],
    may_add_runs: bool,
) -> Vec<RunSpec> {
    let Some(first) = runs.first().filter(|run| project.is_relevant(&run.root)) else {
        return runs.to_vec();
    };
    let supplier = Supplier {
        project,
        probe,
        siblings: runs,
        uses_workspace: project.uses_workspace(&first.root),
    };
    let room = if may_add_runs { MAX_RUNS } else { 0 };
    let each = |run: &RunSpec| supplier.supply(run.clone(), room, &[]);
    runs.iter().flat_map(each).collect()
}

struct Supplier<'s> {
    project: &'s Project<'s>,
    probe: &'s dyn FigureProbe,
    /// The root's runs, before any got a value.
    siblings: &'s [RunSpec],
    uses_workspace: bool,
}

impl Supplier<'_> {
    /// At most `room` runs in place of `run`, or else `run` itself. The values of the `independent`
    /// inputs were listed whichever values `run` has been given so far.
    fn supply(&self, run: RunSpec, room: usize, independent: &[&Input]) -> Vec<RunSpec> {
        let listings = self.probe.listings(&run, &self.missing_inputs(&run));
        if let Some(named) = listings.iter().find_map(|it| self.named_variant(&run, it)) {
            return self.supply(named, room, independent);
        }
        let mut choices = listings.iter().filter_map(|listing| {
            let values = self.values_for(&run, listing)?;
            let count = values.len() + usize::from(!listing.is_exhaustive);
            (count <= room && room > 0).then_some((listing, values, count))
        });
        let Some((
            Listing {
                input,
                is_exhaustive,
                ..
            },
            values,
            count,
        )) = choices.next()
        else {
            return vec![run];
        };
        // A Terragrunt unit is one of several environments, as a var file is.
        let is_combination = self.siblings.len() > 1
            || self.project.units.get(&run.root).is_some()
            || independent.contains(&input);
        let others = listings.iter().map(|it| &it.input).filter(|_| count > 1);
        let independent: Vec<_> = others.chain(independent.iter().copied()).collect();

        let mut runs = Vec::new();
        if !is_exhaustive {
            let mut rest = run.clone();
            rest.variant.has_listed_workspaces |= *input == Input::Workspace;
            runs.push(rest);
        }
        for value in values {
            let is_guess = is_combination || is_shared_key(input, value);
            let mut variant = run.varied(is_guess.then_some(Guess::Combination));
            input.set(self.project, &mut variant, value, false);
            variant.environment = Some(extended(run.environment.as_deref(), &input.label(value)));
            runs.extend(self.supply(variant, room / count, &independent));
        }
        runs
    }

    fn missing_inputs(&self, run: &RunSpec) -> Vec<Input> {
        let workspace =
            (self.uses_workspace && run.workspace.is_none()).then_some(Input::Workspace);
        let variables = run
            .missing_variables(self.project)
            .filter(|it| may_be_a_name(it) && is_used(run.module(self.project), it));
        let variables = variables.map(|variable| Input::Variable(variable.key().to_owned()));
        workspace.into_iter().chain(variables).collect()
    }

    /// `run` with the value of `listing` that it is named after, if there is one.
    fn named_variant(&self, run: &RunSpec, listing: &Listing) -> Option<RunSpec> {
        let (value, is_exact) = self.namesake(run.original(), listing)?;
        let mut variant = run.varied((!is_exact).then_some(Guess::Combination));
        listing.input.set(self.project, &mut variant, value, false);
        Some(variant)
    }

    /// The value that `run` is named after, and whether it has exactly that name. `prod` is the name
    /// of `prod.tfvars`, of `prod/aks.tfvars` and of a root in `prod/`. It is only a word of
    /// `aks-prod.tfvars`, as it is of `non-prod.tfvars`.
    fn namesake<'l>(&self, run: &RunSpec, listing: &'l Listing) -> Option<(&'l str, bool)> {
        let own = run.environment.as_deref().map(short_name);
        let file = run.var_files().last().filter(|_| own.is_some());
        let folders = file.and_then(Path::parent).into_iter().chain([&*run.root]);
        let folders =
            folders.flat_map(|folder| self.project.within_repository(folder).iter().rev());
        let mut names = own
            .into_iter()
            .chain(folders.filter_map(|name| name.to_str()));
        let values = || listing.values.iter().map(String::as_str);
        if let Some(value) =
            names.find_map(|name| values().find(|it| it.eq_ignore_ascii_case(name)))
        {
            return Some((value, true));
        }
        let own: Vec<_> = words(own?).collect();
        let mut mentioned = values().filter(|value| own.contains(&value.to_lowercase()));
        let value = mentioned.next()?;
        mentioned.next().is_none().then_some((value, false))
    }

    /// The values of `listing` that get a run in place of `run`, which is named after none. `None` if
    /// the list is not meant for it.
    fn values_for<'l>(&self, run: &RunSpec, listing: &'l Listing) -> Option<Vec<&'l str>> {
        let taken = self
            .siblings
            .iter()
            .filter_map(|it| Some(self.namesake(it, listing)?.0));
        let mut taken: Vec<_> = taken.collect();
        // If `prod.tfvars` is the stage `prod`, then `sandbox.tfvars` is not the stage `dev`.
        if !taken.is_empty() && run.original().environment.is_some() {
            return None;
        }
        if listing.input == Input::Workspace && !listing.is_exhaustive {
            taken.push(run.workspace(self.project).name());
        }
        let values = listing.values.iter().map(String::as_str);
        let values: Vec<_> = values.filter(|value| !taken.contains(value)).collect();
        (listing.is_exhaustive || !values.is_empty()).then_some(values)
    }
}

/// Whether `variable` takes a string that may be shown.
fn may_be_a_name(variable: &Declaration) -> bool {
    let takes_text = variable.attribute("type").is_none_or(|(_, ty)| {
        matches!(&ty.value.kind, ExprKind::Variable(name) | ExprKind::String(name)
            if matches!(&**name, "string" | "any"))
    });
    let is_set = |flag| variable.bool_literal(flag) == Some(true);
    takes_text && !is_set("sensitive") && !is_set("ephemeral")
}

/// Whether the text of `module` mentions `variable` outside its `provider` blocks. This spares most
/// roots a probe, since credentials are the variables that are most often missing.
fn is_used(module: &Module, variable: &Declaration) -> bool {
    let reference = format!("var.{}", variable.key());
    module.files().iter().any(|file| {
        let is_setting = |at: usize| {
            let mut settings = file
                .body
                .blocks_of("provider")
                .flat_map(|it| &it.body.attributes);
            settings.any(|it| it.span.locate(&file.source).range().contains(&at))
        };
        memmem::find_iter(file.source.text().as_bytes(), &reference).any(|at| !is_setting(at))
    })
}

fn is_shared_key(input: &Input, value: &str) -> bool {
    let is_first_workspace = *input == Input::Workspace && value == "default";
    !is_first_workspace && (value.starts_with('_') || SHARED_KEYS.contains(&&*value.to_lowercase()))
}
