//! Matches the variables that a plan recorded with the var files of a root, so that findings point
//! at the lines that set them.

use akslint_eval::{Inputs, Kind, Members, Text, Value};
use akslint_model::Location;

use crate::discovery::{Project, RunSpec};
use crate::driver::context::Context;
use crate::driver::run;
use crate::options::{Override, VarSource};
use crate::plan::{self, Plan, id_owner};

/// A run of a root, with its variables set to the plan's values.
pub(super) struct CandidateRun {
    pub(super) spec: RunSpec,
    /// How many variables the run itself sets to the plan's value, minus how many it sets to
    /// another.
    pub(super) score: isize,
    /// The variables that `--var` or `--var-file` sets to another value than the plan's.
    pub(super) overruled: Vec<(Text, Location)>,
}

/// Picks from `specs`, the runs of one root, the one whose variables are closest to the plan's. A
/// state file records no variables, so for one of those every run is a candidate.
pub(super) fn candidates(
    context: &Context<'_>,
    plan: &Plan,
    specs: &[RunSpec],
) -> Vec<CandidateRun> {
    let project = context.project;
    let candidate = |spec: &RunSpec, score, overruled| CandidateRun {
        spec: spec.clone(),
        score,
        overruled,
    };
    let Some(recorded) = plan::root_match::variables(plan, project.root_module(&specs[0].root))
    else {
        return specs
            .iter()
            .map(|spec| candidate(spec, 0, Vec::new()))
            .collect();
    };
    let recorded = converted(context, &specs[0], &recorded);
    // The plain run comes first, so that it wins a tie. Discovery may have left it out.
    let lacks_plain = specs.iter().all(|spec| spec.environment.is_some()) && !is_narrowed(project);
    let plain_run = lacks_plain.then(|| without_environment(project, &specs[0]));
    let specs: Vec<_> = plain_run.iter().chain(specs).collect();
    let inputs: Vec<_> = specs
        .iter()
        .map(|spec| run::variables(context, spec))
        .collect();
    let score = |own: &Members| {
        let pairs = recorded
            .iter()
            .filter_map(|(name, planned)| Some((own.get(name)?, planned)));
        let known = pairs.filter(|(own, _)| own.is_wholly_known());
        known
            .map(|(own, planned)| if same(own, planned) { 1 } else { -1 })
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
        let same_in =
            |inputs: &Members| inputs.get(name).filter(|input| same(input, value)).cloned();
        let is_described = || {
            project
                .options
                .descriptions
                .has_reference_to(&format!("var.{name}"))
        };
        let is_link = |own: &Value| holds_link(own) || own.as_unknown().is_some() && is_described();
        if same_in(own).is_none() && !own.get(name).is_some_and(is_link) {
            let written = inputs.iter().find_map(same_in);
            supplied.insert(name.clone(), written.unwrap_or_else(|| value.clone()));
            let place = own.get(name).and_then(Value::location);
            let place = place.filter(|location| is_flag(project, location));
            overruled.extend(place.map(|location| (name.clone(), location.clone())));
        }
    }
    let mut candidate = candidate(spec, score, overruled);
    candidate.spec.var_sources.push(var_source(supplied));
    vec![candidate]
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
    VarSource::Values(Inputs::Object(Value::object(variables)))
}

/// Whether `value` holds the id of another root's resource. The plan may have only a Terragrunt
/// mock in its place, so `value` is kept.
fn holds_link(value: &Value) -> bool {
    let named = value.as_mapping().into_iter().flat_map(Members::values);
    let mut members = named.chain(value.as_sequence().unwrap_or_default());
    id_owner(value).is_some() || !value.is_wholly_known() && members.any(holds_link)
}

fn is_narrowed(project: &Project<'_>) -> bool {
    let names_file = |flag: &Override| matches!(flag, Override::File(_));
    project.options.environment.is_some() || project.options.overrides.iter().any(names_file)
}

/// `spec` without the var file that names its environment.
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
    project.options.overrides.iter().any(|flag| match flag {
        Override::Variable(variable) => variable.text.path() == location.path(),
        Override::File(path) => {
            project
                .repository
                .display_path(&project.named.var_files[path])
                == location.path()
        }
    })
}

/// Whether the two values would encode to the same JSON.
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
