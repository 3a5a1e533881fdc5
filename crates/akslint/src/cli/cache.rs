//! Where the cache of `akslint fetch` is, and how old its copies are.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use akslint::Report;
use akslint_model::text::counted;
use akslint_reporter::printable;

/// `AKSLINT_CACHE_DIR`, or else a folder in the platform's cache. `None` if the user has no home.
pub(crate) fn folder() -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let in_home = |path| Some(env::home_dir()?.join(path));
    let platform = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => in_home("Library/Caches"),
        _ => {
            (variable("XDG_CACHE_HOME").filter(|it| it.is_absolute())).or_else(|| in_home(".cache"))
        }
    };
    variable("AKSLINT_CACHE_DIR").or_else(|| Some(platform()?.join("akslint")))
}

/// Says on stderr how old each copy of a branch is that `report` rests on. The report itself must
/// not change with the time of day.
pub(crate) fn note_ages(report: &Report) {
    for (name, &fetched) in &report.moving_copies {
        let (name, age) = (printable(name), age(fetched));
        let note = format!("note: {name} was fetched {age}; `akslint fetch` renews it");
        writeln!(io::stderr(), "{note}").ok();
    }
}

/// `3 days ago`
pub(crate) fn age(time: SystemTime) -> String {
    let minutes = time.elapsed().unwrap_or_default().as_secs() / 60;
    let amount = match minutes {
        0 => "less than a minute".to_owned(),
        1..120 => counted(minutes, "minute"),
        120..2880 => counted(minutes / 60, "hour"),
        _ => counted(minutes / 1440, "day"),
    };
    format!("{amount} ago")
}
