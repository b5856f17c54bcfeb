//! Sizes each launch from the time of the one before, to stay well short of a desktop's 2 s watchdog.

const AIM_SECONDS: f64 = 0.3;
/// A small launch says little about a far larger one.
const MOST_GROWTH: f64 = 16.0;

/// The most items that the next launch may have. It starts at none, which stands for one work-group.
#[derive(Clone, Copy, Default)]
pub struct Pace(usize);

impl Pace {
    /// A multiple of `group`, and at least one.
    pub fn items(self, group: usize) -> usize {
        (self.0 - self.0 % group).max(group)
    }

    /// `seconds` is the time of the launch's slowest stage.
    pub fn record(&mut self, items: usize, seconds: f64) {
        let allowed = (items as f64 * (AIM_SECONDS / seconds).min(MOST_GROWTH)) as usize;
        self.0 = if seconds < AIM_SECONDS { self.0.max(allowed) } else { allowed };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_grow_to_the_aim_and_shrink_when_one_is_slow() {
        let mut pace = Pace::default();
        let sizes = [(); 4].map(|()| {
            let items = pace.items(64);
            pace.record(items, items as f64 * 1e-4);
            items
        });
        assert_eq!(sizes, [64, 1024, 2944, 2944]);
        pace.record(2944, 1.2);
        assert_eq!(pace.items(64), 704);
        pace.record(64, 60.0);
        assert_eq!(pace.items(64), 64);
    }
}
