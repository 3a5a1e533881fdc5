//! The variables that a plan was made with, and the lines that say the same.

use akslint_eval::{Inputs, Kind, Members, Text, Value};
use akslint_model::Location;

use crate::discovery::{Project, RunSpec};
use crate::driver::context::Context;
use crate::driver::run;
use crate::options::{Override, VarSource};
use crate::plan::{self, Plan, identified};

/// A run whose variables are the plan's.
pub(super) struct Fit {
    pub(super) spec: RunSpec,
    /// How many variables the run's own inputs give as the plan does, less those that differ.
    pub(super) score: isize,
    /// The variables that `--var` or `--var-file` sets to something else.
    pub(super) overruled: Vec<(Text, Location)>,
}

/// The runs to try of one root, whose own are `specs`: the one whose variables are nearest to the
/// plan's. A state has no variables, so each must be tried.
pub(super) fn fits(context: &Context<'_>, plan: &Plan, specs: &[RunSpec]) -> Vec<Fit> {
    let project = context.project;
    let fit = |spec: &RunSpec, score, overruled| Fit {
        spec: spec.clone(),
        score,
        overruled,
    };
    let Some(recorded) = plan::fit::variables(plan, project.root_module(&specs[0].root)) else {
        return specs.iter().map(|spec| fit(spec, 0, Vec::new())).collect();
    };
    let recorded = converted(context, &specs[0], &recorded);
    // The run with no var file comes first, to win a tie. Discovery may have left it out.
    let lacks_bare = specs.iter().all(|it| it.environment.is_some()) && !is_narrowed(project);
    let bare = lacks_bare.then(|| without_environment(project, &specs[0]));
    let specs: Vec<_> = bare.iter().chain(specs).collect();
    let inputs: Vec<_> = specs.iter().map(|it| run::variables(context, it)).collect();
    let score = |own: &Members| {
        let pairs = recorded
            .iter()
            .filter_map(|(name, it)| Some((own.get(name)?, it)));
        let known = pairs.filter(|(own, _)| own.is_wholly_known());
        known
            .map(|(own, it)| if same(own, it) { 1 } else { -1 })
            .sum::<isize>()
    };
    let scored = specs
        .iter()
        .zip(&inputs)
        .map(|(spec, own)| (score(own), spec, own));
    let Some((score, spec, own)) = scored.rev().max_by_key(|(score, ..)| *score) else {
        return Vec::new();
    };

    let (mut supplied, mut overruled) = (Members::new(), Vec::new());
    for (name, value) in &recorded {
        let alike = |inputs: &Members| inputs.get(name).filter(|it| same(it, value)).cloned();
        let is_described = || {
            project
                .options
                .descriptions
                .use_reference(&format!("var.{name}"))
        };
        let is_link = |own: &Value| holds_link(own) || own.as_unknown().is_some() && is_described();
        if alike(own).is_none() && !own.get(name).is_some_and(is_link) {
            let written = inputs.iter().find_map(alike);
            supplied.insert(name.clone(), written.unwrap_or_else(|| value.clone()));
            let place = own.get(name).and_then(Value::location);
            let place = place.filter(|it| is_flag(project, it));
            overruled.extend(place.map(|it| (name.clone(), it.clone())));
        }
    }
    let mut fit = fit(spec, score, overruled);
    fit.spec.var_sources.push(var_source(supplied));
    vec![fit]
}

/// The `given` variables of the root of `spec`, converted to their declared types.
fn converted(context: &Context<'_>, spec: &RunSpec, given: &Members) -> Members {
    let mut spec = spec.clone();
    spec.var_sources.push(var_source(given.clone()));
    let mut converted = run::variables(context, &spec);
    converted.retain(|name, _| given.contains_key(name));
    converted
}

fn var_source(variables: Members) -> VarSource {
    VarSource::Given(Inputs::Object(Value::object(variables)))
}

/// Whether `value` holds the id of another root's resource, which a plan may have only a mock of.
fn holds_link(value: &Value) -> bool {
    let named = value.as_mapping().into_iter().flat_map(Members::values);
    let mut members = named.chain(value.as_sequence().unwrap_or_default());
    identified(value).is_some() || !value.is_wholly_known() && members.any(holds_link)
}

fn is_narrowed(project: &Project<'_>) -> bool {
    let names_file = |it: &Override| matches!(it, Override::File(_));
    project.options.environment.is_some() || project.options.overrides.iter().any(names_file)
}

fn without_environment(project: &Project<'_>, spec: &RunSpec) -> RunSpec {
    let is_its_file = |source: &VarSource| match source {
        VarSource::File(path) => Some(project.repository.display_path(path)) == spec.environment,
        _ => false,
    };
    let mut plain = spec.clone();
    plain.var_sources.retain(|source| !is_its_file(source));
    if plain.var_sources.len() < spec.var_sources.len() {
        plain.environment = None;
    }
    plain
}

/// Whether `location` is in a `--var` or a `--var-file`.
fn is_flag(project: &Project<'_>, location: &Location) -> bool {
    project.options.overrides.iter().any(|given| match given {
        Override::Variable(variable) => variable.text.path() == location.path(),
        Override::File(path) => {
            project
                .repository
                .display_path(&project.named.var_files[path])
                == location.path()
        }
    })
}

/// Whether both have the same JSON.
fn same(one: &Value, other: &Value) -> bool {
    let alike = |(one, other)| same(one, other);
    if let (Some(one), Some(other)) = (one.as_sequence(), other.as_sequence()) {
        return one.len() == other.len() && one.iter().zip(other).all(alike);
    }
    if let (Some(one), Some(other)) = (one.as_mapping(), other.as_mapping()) {
        return one.keys().eq(other.keys()) && one.values().zip(other.values()).all(alike);
    }
    match (one.kind(), other.kind()) {
        (Kind::Null(_), Kind::Null(_)) => true,
        (Kind::Bool(one), Kind::Bool(other)) => one == other,
        (Kind::Number(one), Kind::Number(other)) => one.to_string() == other.to_string(),
        (Kind::String(one), Kind::String(other)) => one == other,
        _ => false,
    }
}
