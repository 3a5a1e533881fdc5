//! Shows on a terminal that a slow run is still going.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::terminal;

/// A quicker run shows no spinner, which would only flicker.
const DELAY: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(125);
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

/// Does `work`, with a line of progress on stderr if it is slow. The line is gone on return.
pub(crate) fn during<T>(work: impl FnOnce() -> T) -> T {
    if !terminal::is_interactive(&io::stderr()) {
        return work();
    }
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel();
        // If the thread cannot be started, the work goes on without a spinner.
        let show = move || show(&mut io::stderr(), &done, DELAY);
        thread::Builder::new().spawn_scoped(scope, show).ok();
        work()
    })
}

/// After `delay`, redraws one line until the sender of `done` is dropped. Then it blanks the line.
fn show(out: &mut impl Write, done: &Receiver<()>, delay: Duration) -> io::Result<()> {
    let start = Instant::now();
    let (mut wait, mut width) = (delay, 0);
    for frame in SPINNER.into_iter().cycle() {
        if done.recv_timeout(wait) != Err(RecvTimeoutError::Timeout) {
            break;
        }
        let line = format!("{frame} Checking, {} s", start.elapsed().as_secs());
        write!(out, "\r{line}")?;
        (wait, width) = (FRAME, line.len());
    }
    if width > 0 {
        write!(out, "\r{:width$}\r", "")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::Sender;

    use super::*;

    /// A terminal whose work ends as soon as anything is drawn.
    struct Screen(Vec<u8>, Option<Sender<()>>);

    impl Write for Screen {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1 = None;
            self.0.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn quick_work_shows_nothing() {
        let ((_, done), mut out) = (mpsc::channel(), Vec::new());
        show(&mut out, &done, DELAY).unwrap();
        assert_eq!(out, b"");
    }

    #[test]
    fn slow_work_shows_a_line_and_then_blanks_it() {
        let (working, done) = mpsc::channel();
        let mut screen = Screen(Vec::new(), Some(working));
        show(&mut screen, &done, Duration::ZERO).unwrap();
        let text = String::from_utf8(screen.0).unwrap();
        let line = text.split('\r').nth(1).unwrap();
        assert!(line.starts_with("| Checking, "), "{line}");
        assert_eq!(text, format!("\r{line}\r{}\r", " ".repeat(line.len())));
    }
}
