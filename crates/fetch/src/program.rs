//! Runs git, with a limit on its time and on its output.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::error::{Error, printable};
use crate::limits::{MAX_BYTES, TIME_LIMIT};

/// Runs `command` with `input`, and returns what it prints.
pub(crate) fn run(command: &mut Command, input: Vec<u8>) -> Result<Vec<u8>, Error> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command
        .stderr(Stdio::piped())
        .spawn()
        .map_err(Error::NoGit)?;
    let stdin = child.stdin.take();
    // A program that does not read its input fails by itself.
    thread::Builder::new()
        .spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)))
        .map_err(Error::NoGit)?;
    let stdout = collect(child.stdout.take()).map_err(Error::NoGit)?;
    let stderr = collect(child.stderr.take()).map_err(Error::NoGit)?;
    let output = match stdout.recv_timeout(TIME_LIMIT) {
        Ok(output) if output.len() as u64 <= MAX_BYTES => output,
        stopped => {
            child.kill().and_then(|()| child.wait()).ok();
            return Err(stopped.map_or(Error::TimedOut, |_| Error::TooLarge));
        }
    };
    if child.wait().map_err(Error::NoGit)?.success() {
        return Ok(output);
    }
    // A shared ssh connection may keep stderr open after git has ended.
    let message = stderr.recv_timeout(Duration::from_secs(5));
    let message = printable(&String::from_utf8_lossy(&message.unwrap_or_default()));
    Err(Error::Git(message))
}

/// Reads `pipe` in another thread, up to one byte past the limit.
fn collect(pipe: Option<impl Read + Send + 'static>) -> io::Result<mpsc::Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|pipe| pipe.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        sender.send(bytes).ok();
    })?;
    Ok(receiver)
}
