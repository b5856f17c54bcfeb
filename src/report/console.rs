//! The terminal. Only [`Text`] can be printed, and a closed pipe is no reason to lose the zip.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use console::{Style, Term};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{Report, Status, TestResult, archive, text};
use crate::redact::{Text, scrub};

/// Without a terminal, how long a run may be silent.
const QUIET: Duration = Duration::from_secs(5);

/// A line on standard output.
pub fn say(line: &Text) {
    _ = writeln!(io::stdout(), "{}", line.trim_end());
}

pub fn say_json(report: &Report) {
    _ = io::stdout().write_all(scrub(&archive::json(report)).as_bytes());
}

/// A line on standard error.
pub fn complain(line: &Text) {
    _ = writeln!(io::stderr(), "{}", line.trim_end());
}

/// A run's running commentary.
pub struct Console {
    term: Term,
    bar: ProgressBar,
    /// `None` once the commentary is over.
    last_line: Mutex<Option<Instant>>,
}

impl Console {
    /// With `json`, standard output is left for that.
    pub fn new(json: bool) -> Self {
        let term = if json { Term::stderr() } else { Term::stdout() };
        let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}% {elapsed} {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::term(term.clone(), 10));
        Self { term, bar: bar.with_style(style.progress_chars("=> ")), last_line: Mutex::new(Some(Instant::now())) }
    }

    pub fn say(&self, line: &Text) {
        _ = self.term.write_line(line.trim_end());
    }

    fn comment(&self, line: &str) {
        if let Some(last_line) = self.last_line.lock().unwrap().as_mut() {
            *last_line = Instant::now();
            _ = self.bar.suspend(|| self.term.write_line(line));
        }
    }

    pub fn remark(&self, line: &Text) {
        self.comment(line.trim_end());
    }

    /// `work` is in the units of `advance`.
    pub fn begin(&self, work: u64) {
        self.bar.set_length(work);
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    pub fn started(&self, label: &Text) {
        self.bar.set_message(label.to_string());
    }

    pub fn advance(&self, work: u64) {
        self.bar.inc(work);
        if self.bar.is_hidden() && self.last_line.lock().unwrap().is_some_and(|time| time.elapsed() > QUIET) {
            let percent = 100.0 * self.bar.position() as f64 / self.bar.length().unwrap_or(1) as f64;
            self.comment(&format!("{:<11} {percent:.0}% after {} s", "progress", self.bar.elapsed().as_secs()));
        }
    }

    pub fn finished(&self, result: &TestResult) {
        let style = match result.status {
            _ if result.is_unexpected() => Style::new().red().bold(),
            Status::Pass => Style::new().green(),
            _ => Style::new().yellow(),
        };
        let coloured = self.term.features().colors_supported()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let status = style.force_styling(coloured).apply_to(text::status(result.status));
        let stages = result.bench.iter().map(|bench| &bench.stages).filter(|stages| stages.len() > 1).flatten();
        let stages: String =
            stages.map(|(name, rate)| format!("\n{:<15} {name:<24} {:>14}", "", text::rate(*rate))).collect();
        self.comment(&format!("{status} {}{stages}", text::result(result)));
    }

    /// Ends the commentary, whatever other threads still have to say.
    pub fn end(&self) {
        *self.last_line.lock().unwrap_or_else(std::sync::PoisonError::into_inner) = None;
        self.bar.finish_and_clear();
    }
}
