//! The allocator, where the system's is slow. glibc's takes a third of a large run, much of it in
//! growing each thread's arena.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How much address space mimalloc reserves at a time. Its own default is 1 GiB.
const RESERVE: &str = "MIMALLOC_ARENA_RESERVE";

/// Under a lower limit, in bytes, the default reserve may leave no room for a thread.
const AMPLE_ADDRESS_SPACE: u64 = 2 << 30;

/// Under a low `ulimit -v` or `ulimit -d`, starts this program again with a small reserve. mimalloc
/// takes its first reserve before `main`, so it cannot be set from within.
pub(crate) fn fit_address_space() {
    if env::var_os(RESERVE).is_some() || !is_address_space_short() {
        return;
    }
    if let Ok(program) = env::current_exe() {
        // `exec` returns only if it fails, and then this process goes on as it is.
        let _error = Command::new(program)
            .args(env::args_os().skip(1))
            .env(RESERVE, "32MiB")
            .exec();
    }
}

fn is_address_space_short() -> bool {
    let limits = fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let soft_limit = |line: &str| {
        let figures = line
            .strip_prefix("Max address space")
            .or_else(|| line.strip_prefix("Max data size"))?;
        figures.split_whitespace().next()?.parse::<u64>().ok()
    };
    let mut soft_limits = limits.lines().filter_map(soft_limit);
    soft_limits.any(|bytes| bytes < AMPLE_ADDRESS_SPACE)
}
