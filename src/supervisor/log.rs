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
    fn keeping(keep: usize) -> Self {
        Self { keep, bytes: Vec::new(), dropped: 0 }
    }

    /// The head and the tail of one text.
    pub fn shorten(text: &str, keep: usize) -> String {
        let mut log = Self::keeping(keep);
        log.push(text.as_bytes());
        log.text()
    }

    pub fn push_line(&mut self, line: &str) {
        if !line.is_empty() {
            self.push(line.as_bytes());
            self.push(b"\n");
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 4 * self.keep {
            self.dropped += self.bytes.drain(self.keep..self.bytes.len() - self.keep).len();
        }
    }

    pub fn is_cut(&self) -> bool {
        self.dropped > 0 || self.bytes.len() > 2 * self.keep
    }

    pub fn text(&self) -> String {
        if !self.is_cut() {
            return String::from_utf8_lossy(&self.bytes).trim().into();
        }
        let (head, tail) = (&self.bytes[..self.keep], &self.bytes[self.bytes.len() - self.keep..]);
        let (head, tail) = (&head[..self.keep - fragment(head.iter().rev())], &tail[fragment(tail.iter())..]);
        let left_out = self.dropped + self.bytes.len() - head.len() - tail.len();
        let [head, tail] = [head, tail].map(String::from_utf8_lossy);
        format!("{}\n[{left_out} bytes left out]\n{}", head.trim(), tail.trim()).trim().into()
    }
}

/// How many bytes next to a cut must go too. Half a path would hide its owner's name from redaction, so that is the
/// rest of the line; of a very long line, the rest of the word.
fn fragment<'a>(bytes: impl ExactSizeIterator<Item = &'a u8> + Clone) -> usize {
    let all = bytes.len();
    let line = bytes.clone().take(all * 3 / 4).position(|&byte| byte == b'\n');
    line.or_else(|| bytes.into_iter().position(u8::is_ascii_whitespace)).unwrap_or(all)
}

/// Collects what a worker prints.
pub struct Tap {
    pipe: PipeWriter,
    collected: Receiver<Log>,
}

/// Written into the pipe by the parent. Once it is read, so is all that the worker printed before it.
const MARK: &[u8] = b"\0clvet mark\n";

impl Tap {
    pub fn new() -> io::Result<Self> {
        let (reader, pipe) = io::pipe()?;
        let (sender, collected) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let (mut reader, mut log, mut line) = (BufReader::new(reader), Log::default(), Vec::new());
            while reader.by_ref().take(1 << 16).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
                if line == MARK {
                    _ = sender.send(std::mem::take(&mut log));
                } else {
                    log.push(&line);
                }
                line.clear();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_whole_lines_from_both_ends() {
        let mut log = Log::keeping(16);
        (0..1000).for_each(|number| log.push(format!("line {number}\n").as_bytes()));
        assert_eq!(log.text(), "line 0\nline 1\n[8866 bytes left out]\nline 999");
    }

    #[test]
    fn a_long_line_keeps_whole_words_from_both_ends() {
        let text = format!("title\nfirst {} last", "x".repeat(1 << 20));
        assert_eq!(Log::shorten(&text, 64), "title\nfirst\n[1048576 bytes left out]\nlast");
    }
}
