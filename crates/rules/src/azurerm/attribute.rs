//! Whether one attribute changes, and what the provider does about it.

use std::sync::Arc;

use akslint_model::{
    Address, Help, Lifecycle, Location, Origin, OriginKind, Ranges, Release, Setting, Unknown,
};

use crate::origins::is_same_value;

/// How the provider carries out a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It destroys the resource and creates another.
    Replace,
    /// It rebuilds the pool by way of a temporary pool, named by `temporary_name_for_rotation`.
    Rotate,
    /// It updates the resource.
    Update,
}

/// An attribute with its old and new value. A change replaces its resource (`ForceNew`), unless one
/// of `exceptions` applies.
pub(super) struct Attribute {
    path: &'static str,
    values: [Setting<String>; 2],
    omitted: Omitted,
    /// Oldest first.
    exceptions: Vec<ForceNewException>,
}

/// What it means to leave an attribute out.
enum Omitted {
    /// The same as this value.
    Means(&'static str),
    /// Azure chooses one of these values, or any value if the list is empty. The attribute is
    /// `Computed`, so removing it from the configuration changes nothing.
    Chosen(Vec<String>),
}

/// From the release `since` on, a change has `effect` and does not replace the resource. If there
/// is a `test`, this holds only for old and new values that pass it.
struct ForceNewException {
    since: Release,
    test: Option<fn(&str, &str) -> bool>,
    effect: Effect,
}

/// An attribute that changes.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub(crate) path: &'static str,
    /// Whether it is listed among a cluster's differences but belongs to `default_node_pool`, the
    /// block that [`Self::path`] is relative to.
    pub(crate) is_of_default_pool: bool,
    pub(crate) effect: Effect,
    /// The old value, or an empty string if there was none. The same goes for `new`.
    pub(crate) old: String,
    pub(crate) new: String,
    /// Whether the old value was written out, as opposed to being a default.
    pub(crate) was_set: bool,
    pub(crate) origin: Option<Arc<Origin>>,
    /// The release in use, and a later one that would have a milder effect.
    pub(crate) milder_in: Option<(Release, Release)>,
}

/// The differences in one resource.
#[derive(Debug, Default)]
pub(crate) struct Differences {
    pub(crate) known: Vec<Difference>,
    /// For each attribute that could not be compared: the effect that a change would have, and why
    /// it is not known.
    pub(crate) unknowns: Vec<(Effect, Unknown)>,
}

impl Attribute {
    /// `values` are the old one and the new one.
    pub(super) fn new(path: &'static str, values: [Setting<String>; 2]) -> Self {
        Self {
            path,
            values,
            omitted: Omitted::Means(""),
            exceptions: Vec::new(),
        }
    }

    /// An attribute that the model keeps only as text, in [`Lifecycle::watched`].
    pub(super) fn watched(path: &'static str, sides: [&Lifecycle; 2]) -> Self {
        // A plan has `false` or `0` for an attribute that the configuration leaves out.
        let value = |side: &Lifecycle| match side.watched.get(path) {
            Some(Setting::Known(text, _)) if text == "false" || text == "0" => Setting::Unset,
            value => value.cloned().unwrap_or_default(),
        };
        // A module stub lacks most of these attributes. If only one side was read from a stub,
        // compare the new side with itself, so that the missing attributes do not look like
        // changes.
        let is_comparable = sides[0].is_stub == sides[1].is_stub;
        let sides = if is_comparable { sides } else { [sides[1]; 2] };
        let is_flag = path.ends_with("_enabled");
        Self::new(path, sides.map(value)).defaults_to(if is_flag { "false" } else { "" })
    }

    /// Leaving it out is the same as writing `default`.
    pub(super) fn defaults_to(mut self, default: &'static str) -> Self {
        self.omitted = Omitted::Means(default);
        self
    }

    /// If it is left out Azure chooses, among `defaults` if there are any.
    pub(super) fn defaults_to_one_of<T: ToString>(
        mut self,
        defaults: impl IntoIterator<Item = T>,
    ) -> Self {
        self.omitted = Omitted::Chosen(
            defaults
                .into_iter()
                .map(|default| default.to_string())
                .collect(),
        );
        self
    }

    /// If it is left out, Azure chooses a value that cannot be predicted.
    pub(super) fn computed(self) -> Self {
        self.defaults_to_one_of::<&str>([])
    }

    /// A change rotates the pool, in releases `since` this one.
    pub(super) fn rotates(self, since: Release) -> Self {
        self.with_exception(since, None, Effect::Rotate)
    }

    /// A change has `effect` in every release.
    pub(super) fn always(self, effect: Effect) -> Self {
        self.with_exception(Release::FIRST, None, effect)
    }

    /// A change whose old and new values pass `test` is made in place, `since` this release.
    pub(super) fn updates(self, since: Release, test: fn(&str, &str) -> bool) -> Self {
        self.with_exception(since, Some(test), Effect::Update)
    }

    fn with_exception(
        mut self,
        since: Release,
        test: Option<fn(&str, &str) -> bool>,
        effect: Effect,
    ) -> Self {
        self.exceptions.push(ForceNewException {
            since,
            test,
            effect,
        });
        self
    }

    /// The old and the new value, if they differ.
    fn changed(&self) -> Result<Option<[&str; 2]>, Incomparable<'_>> {
        use Setting::{Known, Unknown, Unset};
        let values = match (&self.values, &self.omitted) {
            ([Unset, Unset], _) | ([_, Unset], Omitted::Chosen(_)) => return Ok(None),
            ([Unknown(old), Unknown(new)], _) if is_same_unknown(old, new) => return Ok(None),
            ([_, Unknown(new)], _) => return Err(Incomparable::New(new)),
            ([Unknown(old), _], _) => return Err(Incomparable::Old(&old.reason)),
            ([Known(old, _), Known(new, _)], _) => [old.as_str(), new],
            ([Known(old, _), Unset], Omitted::Means(default)) => [old, *default],
            ([Unset, Known(new, _)], Omitted::Means(default)) => [*default, new],
            ([Unset, Known(new, _)], Omitted::Chosen(defaults)) => match defaults.as_slice() {
                [] => return Err(Incomparable::Old("it was left for Azure to choose")),
                _ if defaults
                    .iter()
                    .any(|default| default.eq_ignore_ascii_case(new)) =>
                {
                    return Ok(None);
                }
                [default] => [default.as_str(), new],
                _ => ["", new],
            },
        };
        Ok(Some(values).filter(|[old, new]| !old.eq_ignore_ascii_case(new)))
    }

    /// What `release` does about a change between `values`, and the release that would do less.
    fn effect(&self, values: Option<[&str; 2]>, release: Release) -> (Effect, Option<Release>) {
        let passes = |test: fn(&str, &str) -> bool| values.is_some_and(|[old, new]| test(old, new));
        let exceptions = self
            .exceptions
            .iter()
            .filter(|exception| exception.test.is_none_or(passes));
        let (reached, later): (Vec<_>, Vec<_>) =
            exceptions.partition(|exception| exception.since <= release);
        let effect = reached
            .last()
            .map_or(Effect::Replace, |exception| exception.effect);
        (effect, later.first().map(|exception| exception.since))
    }

    fn difference(&self, [old, new]: [&str; 2], release: Release) -> Difference {
        let (effect, milder_in) = self.effect(Some([old, new]), release);
        let origins = self.values.each_ref().map(Setting::origin);
        Difference {
            path: self.path,
            is_of_default_pool: false,
            effect,
            old: old.to_owned(),
            new: new.to_owned(),
            was_set: origins[0].is_some_and(|origin| origin.choice != OriginKind::Implied),
            origin: self.origin().cloned(),
            milder_in: milder_in.map(|later| (release, later)),
        }
    }

    fn origin(&self) -> Option<&Arc<Origin>> {
        match &self.values[1] {
            Setting::Known(_, origin) => Some(origin),
            _ => None,
        }
    }
}

/// Why an attribute cannot be compared: its old value or its new value is unknown.
enum Incomparable<'a> {
    Old(&'a str),
    New(&'a Unknown),
}

/// Whether both sides wait for the same input or are the same expression, such as `var.subnet_id`
/// with no value in either revision. Such an attribute is taken to be unchanged.
fn is_same_unknown(old: &Unknown, new: &Unknown) -> bool {
    let texts = [old, new].map(|unknown| unknown.location.text());
    is_same_value(old, new) || (texts[0] == texts[1] && !texts[0].is_empty())
}

impl Differences {
    /// Compares `attributes` as the provider `release` would, honouring `ignore_changes`. `place`
    /// is the header of the resource.
    pub(super) fn add(
        &mut self,
        attributes: impl IntoIterator<Item = Attribute>,
        [old, new]: [&Lifecycle; 2],
        place: &Location,
        release: Release,
    ) {
        for attribute in attributes
            .into_iter()
            .filter(|attribute| !new.ignores(attribute.path))
        {
            let changed = attribute.changed().and_then(|changed| match changed {
                Some(_) if old.ignores(attribute.path) => {
                    Err(Incomparable::Old("its changes were ignored"))
                }
                changed => Ok(changed),
            });
            match changed {
                Ok(None) => {}
                Ok(Some(values)) => self.known.push(attribute.difference(values, release)),
                Err(incomparable) => {
                    let place = attribute.origin().map_or(place, |origin| &origin.location);
                    let unknown = match incomparable {
                        Incomparable::New(unknown) => unknown.clone(),
                        Incomparable::Old(why) => {
                            let name = name_of(attribute.path);
                            let reason = format!("the earlier `{name}` is not known: {why}");
                            Unknown::new(reason, place.clone()).with_help(Help::CHECK_A_PLAN)
                        }
                    };
                    self.unknowns
                        .push((attribute.effect(None, release).0, unknown));
                }
            }
        }
    }

    /// Removes and returns the differences that have `effect`.
    pub(crate) fn take(&mut self, effect: Effect) -> Vec<Difference> {
        self.known
            .extract_if(.., |difference| difference.effect == effect)
            .collect()
    }

    /// The unknowns that could hide a change with `effect`.
    pub(crate) fn unknowns(&self, effect: Effect) -> impl Iterator<Item = &Unknown> {
        let unknowns = self.unknowns.iter().filter(move |(own, _)| *own == effect);
        unknowns.map(|(_, unknown)| unknown)
    }
}

impl Difference {
    /// The attribute's name, as the user wrote it.
    pub(crate) fn name(&self) -> &str {
        let written = self
            .origin
            .as_ref()
            .and_then(|origin| origin.attribute.as_deref());
        written
            .filter(|name| !name.is_empty())
            .unwrap_or(name_of(self.path))
    }
}

fn name_of(path: &str) -> &str {
    Address::new(path)
        .split_last()
        .map_or(path, |(_, last)| last.name)
}

/// A setting as text.
pub(super) fn text<T: Clone, S: ToString>(
    setting: &Setting<T>,
    to_text: impl Fn(T) -> S,
) -> Setting<String> {
    setting.clone().map(|value| to_text(value).to_string())
}

/// A list as sorted, comma-separated text. Its origin is that of the first member.
pub(super) fn list(setting: &Ranges) -> Setting<String> {
    let Setting::Known(members, _) = setting else {
        return text(setting, |_| "");
    };
    if let Some(unknown) = members.iter().find_map(Setting::unknown) {
        return Setting::Unknown(Arc::clone(unknown));
    }
    let mut texts: Vec<_> = members.iter().filter_map(Setting::value).cloned().collect();
    texts.sort_unstable();
    let pointed_at = members.first().cloned().unwrap_or_default();
    pointed_at.map(|_| texts.join(", "))
}
