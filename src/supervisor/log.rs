//! What drivers say, within bounds.

use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Text of any length, of which the head and the tail are kept.
pub struct Log {
    /// The size of each of the two.
    keep: usize,
    bytes: Vec<u8>,
    dropped: usize,
}

impl Default for Log {
    fn default() -> Self {
        Self::keeping(32 << 10)
    }
}

impl Log {
    pub fn keeping(keep: usize) -> Self {
        Self { keep, bytes: Vec::new(), dropped: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 4 * self.keep {
            self.dropped += self.bytes.drain(self.keep..self.bytes.len() - self.keep).len();
        }
    }

    pub fn text(&self) -> String {
        if self.dropped == 0 && self.bytes.len() <= 2 * self.keep {
            return String::from_utf8_lossy(&self.bytes).trim().into();
        }
        // Half a path would hide its owner's name from redaction, so only whole lines are kept.
        let (head, tail) = (&self.bytes[..self.keep], &self.bytes[self.bytes.len() - self.keep..]);
        let head = &head[..head.iter().rposition(|&byte| byte == b'\n').unwrap_or(0)];
        let tail = &tail[tail.iter().position(|&byte| byte == b'\n').unwrap_or(tail.len())..];
        let left_out = self.dropped + self.bytes.len() - head.len() - tail.len();
        let [head, tail] = [head, tail].map(String::from_utf8_lossy);
        format!("{}\n[{left_out} bytes left out]\n{}", head.trim(), tail.trim()).trim().into()
    }
}

/// Collects what a worker prints.
pub struct Tap {
    pipe: PipeWriter,
    collected: Receiver<Log>,
}

/// Written into the pipe by the parent. Once it is read, so is all that the worker printed before it.
const MARK: &[u8] = b"\0clvet mark\n";
/// The most that is kept of one line: its first and its last words, up to this many bytes each.
const LINE_END: usize = 4 << 10;

impl Tap {
    pub fn new() -> io::Result<Self> {
        let (reader, pipe) = io::pipe()?;
        let (sender, collected) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let (mut reader, mut log) = (BufReader::new(reader), Log::default());
            while let Some(line) = read_line(&mut reader) {
                if line == MARK {
                    _ = sender.send(std::mem::take(&mut log));
                } else {
                    log.push(&line);
                }
            }
        })?;
        Ok(Self { pipe, collected })
    }

    pub fn pipe(&self) -> io::Result<PipeWriter> {
        self.pipe.try_clone()
    }

    /// What was printed since the last call.
    pub fn take(&mut self) -> String {
        let marked = self.pipe.write_all(&[b"\n", MARK].concat()).ok();
        let log = marked.and_then(|()| self.collected.recv_timeout(Duration::from_secs(5)).ok());
        log.map(|log| log.text()).unwrap_or_default()
    }
}

/// One line, shortened if need be.
fn read_line(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut line, mut cut) = (Vec::new(), false);
    while !line.ends_with(b"\n") && reader.by_ref().take(1 << 16).read_until(b'\n', &mut line).ok()? > 0 {
        if line.len() > 2 * LINE_END {
            line.drain(LINE_END..line.len() - LINE_END);
            cut = true;
        }
    }
    if cut {
        let start = line[..LINE_END].iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        let end = line[LINE_END..].iter().position(u8::is_ascii_whitespace).map_or(line.len(), |end| LINE_END + end);
        line.splice(start..end, *b" [part of a long line left out]");
    }
    (!line.is_empty()).then_some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_whole_lines_from_both_ends() {
        let mut log = Log::keeping(16);
        (0..1000).for_each(|number| log.push(format!("line {number}\n").as_bytes()));
        assert_eq!(log.text(), "line 0\nline 1\n[8867 bytes left out]\nline 999");
    }

    #[test]
    fn a_long_line_keeps_whole_words_from_both_ends() {
        let text = format!("first {} last\nnext\n", "x".repeat(1 << 20));
        let mut reader = text.as_bytes();
        assert_eq!(read_line(&mut reader).unwrap(), b"first [part of a long line left out] last\n");
        assert_eq!(read_line(&mut reader).unwrap(), b"next\n");
        assert_eq!(read_line(&mut reader), None);
    }
}
