//! The variables that a plan was made with, and the lines that say the same.

use akslint_eval::{Inputs, Kind, Marks, Members, Text, Value};
use akslint_model::Location;

use super::Plan;
use super::join::identified;
use super::planned::{Stated, Trees, parse, place};
use crate::discovery::{Layer, Project, RunSpec};
use crate::{Override, run};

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
pub(super) fn fits(project: &Project<'_>, plan: &Plan, specs: &[RunSpec]) -> Vec<Fit> {
    let fit = |spec: &RunSpec, score, overruled| Fit {
        spec: spec.clone(),
        score,
        overruled,
    };
    if plan.configuration.is_none() && plan.variables.is_empty() {
        return specs.iter().map(|spec| fit(spec, 0, Vec::new())).collect();
    }
    let recorded = recorded(project, plan, &specs[0]);
    // The run with no var file comes first, to win a tie. Discovery may have left it out.
    let lacks_bare = specs.iter().all(|it| it.environment.is_some()) && !is_narrowed(project);
    let bare = lacks_bare.then(|| without_environment(project, &specs[0]));
    let specs: Vec<_> = bare.iter().chain(specs).collect();
    let inputs: Vec<_> = specs.iter().map(|it| run::variables(project, it)).collect();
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
        let is_described = || project.options.descriptions.rest_on(&format!("var.{name}"));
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
    fit.spec.layers.push(layer(supplied));
    vec![fit]
}

/// The plan's variables, converted to their declared types and placed at their declarations.
fn recorded(project: &Project<'_>, plan: &Plan, spec: &RunSpec) -> Members {
    let module = project.root_module(&spec.root);
    let given = plan.variables.iter().filter_map(|(name, variable)| {
        let header = module.variable(name)?.header();
        let trees = Trees::of(parse(&variable.value)?, Marks::NONE);
        let leaf =
            |it: Option<Value>| place(it.unwrap_or_else(Value::null), &header, &plan.location);
        Some((
            name.as_str().into(),
            trees.cursor(Stated::Unseen).whole(&leaf),
        ))
    });
    let (given, mut spec) = (given.collect::<Members>(), spec.clone());
    spec.layers.push(layer(given.clone()));
    let mut converted = run::variables(project, &spec);
    converted.retain(|name, _| given.contains_key(name));
    converted
}

fn layer(variables: Members) -> Layer {
    Layer::Given(Inputs::Object(Value::object(variables)))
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
    let is_its_file = |layer: &Layer| match layer {
        Layer::File(path) => Some(project.repository.shown(path)) == spec.environment,
        _ => false,
    };
    let mut plain = spec.clone();
    plain.layers.retain(|layer| !is_its_file(layer));
    if plain.layers.len() < spec.layers.len() {
        plain.environment = None;
    }
    plain
}

/// Whether `location` is in a `--var` or a `--var-file`.
fn is_flag(project: &Project<'_>, location: &Location) -> bool {
    project.options.overrides.iter().any(|given| match given {
        Override::Variable(variable) => variable.text.path() == location.path(),
        Override::File(path) => {
            project.repository.shown(&project.targets.var_files[path]) == location.path()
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
