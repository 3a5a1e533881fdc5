//! How full a limit is, as a percentage and as a bar.

use akslint_model::{Count, Fit, Usage};

use crate::text::words::grouped;

/// The parts of a bar, in steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bar {
    pub(super) steady: usize,
    pub(super) surge: usize,
    /// What is free, unless [`Self::is_open`].
    pub(super) rest: usize,
    /// Whether the rest may be taken too, by what is unknown or hidden.
    pub(super) is_open: bool,
}

impl Bar {
    /// Whatever is not nothing gets a step, if there is one to give.
    pub(super) fn of(usage: &Usage, steps: usize) -> Self {
        let Some(usable) = usage.usable.value() else {
            return Self {
                rest: steps,
                is_open: true,
                ..Self::default()
            };
        };
        let scaled = |count: u64| {
            let exact = u128::from(count) * steps as u128 / u128::from(usable.max(1));
            let whole = usize::try_from(exact).unwrap_or(steps);
            whole.clamp(usize::from(count > 0), steps)
        };
        let (steady, required) = (usage.steady.at_least(), usage.required.at_least());
        let room = steps - usize::from(required < usable);
        let least_surge = usize::from(required > steady && steady <= usable);
        let steady = scaled(steady).min(room - least_surge);
        let taken = scaled(required).clamp(steady + least_surge, room);
        Self {
            steady,
            surge: taken - steady,
            rest: steps - taken,
            is_open: usage.required.value().is_none(),
        }
    }
}

/// `███▒······`, with `?` for what is unknown and a last `>` if the limit is passed.
pub(super) fn drawn(usage: &Usage, width: usize) -> String {
    let is_over = usage.fit > Fit::Unknown;
    let bar = Bar::of(usage, width - usize::from(is_over));
    let rest = if bar.is_open { "?" } else { "·" };
    let parts = [
        ("█", bar.steady),
        ("▒", bar.surge),
        (rest, bar.rest),
        (">", is_over.into()),
    ];
    parts.map(|(mark, steps)| mark.repeat(steps)).concat()
}

/// The known part of what is required, in millionths of the limit.
pub(super) fn fill(usage: &Usage) -> Option<u128> {
    let usable = u128::from(usage.usable.value()?.max(1));
    Some((u128::from(usage.required.at_least()) * 1_000_000).div_ceil(usable))
}

/// It is `100%` only if the limit is met exactly.
pub(super) fn percentage(usage: &Usage) -> String {
    let (Some(usable), required) = (usage.usable.value(), usage.required) else {
        return "?".to_owned();
    };
    let (hundredfold, usable) = (u128::from(required.at_least()) * 100, u128::from(usable));
    let percent = match hundredfold.checked_div(usable) {
        Some(100) => hundredfold.div_ceil(usable),
        Some(percent) => percent,
        None if hundredfold == 0 => 0,
        None => u128::MAX,
    };
    match (required, u64::try_from(percent)) {
        (_, Err(_) | Ok(1_000..)) => ">999%".to_owned(),
        (Count::Exact(1..), Ok(0)) => "<1%".to_owned(),
        (Count::Exact(_), Ok(percent)) => format!("{}%", grouped(percent)),
        (_, Ok(0)) => "?".to_owned(),
        (_, Ok(percent)) => format!("≥{}%", grouped(percent)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(steady: u64, surge: u64, usable: u64) -> Usage {
        let mut usage = Usage::default();
        (usage.steady, usage.usable) = (Count::Exact(steady), Count::Exact(usable));
        usage.required = Count::Exact(steady + surge);
        usage.fit = if steady + surge > usable {
            Fit::Exceeded
        } else {
            Fit::Fits
        };
        usage
    }

    fn shown(usage: &Usage) -> String {
        format!("{} {}", drawn(usage, 10), percentage(usage))
    }

    #[test]
    fn rounding_hides_no_part_and_crosses_no_limit() {
        assert_eq!(shown(&usage(0, 0, 1000)), "·········· 0%");
        assert_eq!(shown(&usage(1, 1, 1000)), "█▒········ <1%");
        assert_eq!(shown(&usage(998, 1, 1000)), "████████▒· 99%");
        assert_eq!(shown(&usage(999, 1, 1000)), "█████████▒ 100%");
        assert_eq!(shown(&usage(1000, 1, 1000)), "████████▒> 101%");
        assert_eq!(shown(&usage(1330, 1, 1000)), "█████████> 133%");
        assert_eq!(shown(&usage(u64::MAX, 0, 0)), "█████████> >999%");
    }

    #[test]
    fn the_unknown_part_is_not_drawn_as_free() {
        let mut usage = usage(30, 10, 100);
        usage.required = Count::Partial {
            at_least: 40,
            at_most: None,
        };
        assert_eq!(shown(&usage), "███▒?????? ≥40%");
        usage.usable = Count::Hidden;
        assert_eq!(shown(&usage), "?????????? ?");
    }
}
