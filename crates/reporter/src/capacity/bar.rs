//! How full a limit is, as a percentage and as a bar.

use akslint_model::{Count, Fit, Usage};

/// The parts of a bar, in steps: characters on a terminal, and finer ones in HTML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bar {
    pub(super) steady: usize,
    pub(super) surge: usize,
    /// What is free, unless [`Self::is_rest_unknown`].
    pub(super) rest: usize,
    /// Whether `rest` may be taken too, because [`Usage::required`] is unknown or sensitive.
    pub(super) is_rest_unknown: bool,
}

impl Bar {
    /// Divides `steps` among the parts. Any part above zero gets at least one step, so that a surge
    /// of 1 in 1,000 is still seen.
    pub(super) fn of(usage: &Usage, steps: usize) -> Self {
        let Some(usable) = usage.usable.value() else {
            return Self {
                rest: steps,
                is_rest_unknown: true,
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
            is_rest_unknown: usage.required.value().is_none(),
        }
    }
}

/// `███▒······`, with `?` for what is unknown and a last `>` if the limit is passed.
pub(super) fn draw(usage: &Usage, width: usize) -> String {
    let is_over = usage.fit > Fit::Unknown;
    let bar = Bar::of(usage, width - usize::from(is_over));
    let rest = if bar.is_rest_unknown { "?" } else { "·" };
    let parts = [
        ("█", bar.steady),
        ("▒", bar.surge),
        (rest, bar.rest),
        (">", is_over.into()),
    ];
    parts.map(|(mark, steps)| mark.repeat(steps)).concat()
}

/// The known part of what is required, in millionths of the limit.
pub(super) fn fill_ppm(usage: &Usage) -> Option<u128> {
    let usable = u128::from(usage.usable.value()?.max(1));
    Some((u128::from(usage.required.at_least()) * 1_000_000).div_ceil(usable))
}

/// `42%`, `≥42%`, `<1%` or `?`. It is `100%` only if the limit is met exactly.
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
        (Count::Exact(_), Ok(percent)) => format!("{percent}%"),
        (_, Ok(0)) => "?".to_owned(),
        (_, Ok(percent)) => format!("≥{percent}%"),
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

    fn gauge(usage: &Usage) -> String {
        format!("{} {}", draw(usage, 10), percentage(usage))
    }

    #[test]
    fn rounding_hides_no_part_and_crosses_no_limit() {
        assert_eq!(gauge(&usage(0, 0, 1000)), "·········· 0%");
        assert_eq!(gauge(&usage(1, 1, 1000)), "█▒········ <1%");
        assert_eq!(gauge(&usage(998, 1, 1000)), "████████▒· 99%");
        assert_eq!(gauge(&usage(999, 1, 1000)), "█████████▒ 100%");
        assert_eq!(gauge(&usage(1000, 1, 1000)), "████████▒> 101%");
        assert_eq!(gauge(&usage(1330, 1, 1000)), "█████████> 133%");
        assert_eq!(gauge(&usage(u64::MAX, 0, 0)), "█████████> >999%");
    }

    #[test]
    fn the_unknown_part_is_not_drawn_as_free() {
        let mut usage = usage(30, 10, 100);
        usage.required = Count::Partial {
            at_least: 40,
            at_most: None,
        };
        assert_eq!(gauge(&usage), "███▒?????? ≥40%");
        usage.usable = Count::Hidden;
        assert_eq!(gauge(&usage), "?????????? ?");
    }
}
