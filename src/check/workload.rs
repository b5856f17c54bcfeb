//! All that one manifest's tests must get right. It is computed once, for every device and define set.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

use super::Sample;
use super::hits::score;
use super::sample::with_nonce;
use crate::manifest::{HEADER_BYTES, Manifest, Scan, Sweep};

/// A sweep comes in chunks of about this size, so that one of any length streams.
const CHUNK_BYTES: usize = 16 << 20;
const CHUNK_ITEMS: usize = 1 << 15;
const CACHE_BYTES: u64 = 96 << 20;
/// Every length up to this one is in a sweep.
const EVERY_LENGTH: usize = 1024;
const SHORT: usize = 128;

static REFERENCE_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

pub fn reference_seconds() -> f64 {
    REFERENCE_NANOSECONDS.load(Relaxed) as f64 / 1e9
}

pub(super) fn timed<T>(compute: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let value = compute();
    REFERENCE_NANOSECONDS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    value
}

/// A workload's id, a round and a chunk.
type Key = (u64, u32, u64);

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Arc<Sample>> for BySize {
    fn weight(&self, _: &Key, sample: &Arc<Sample>) -> u64 {
        sample.bytes() as u64
    }
}

static CHUNKS: LazyLock<Cache<Key, Arc<Sample>, BySize>> = LazyLock::new(|| {
    let options = OptionsBuilder::new().shards(1).estimated_items_capacity(256).weight_capacity(CACHE_BYTES).build();
    Cache::with_options(options.unwrap(), BySize, DefaultHashBuilder::default(), DefaultLifecycle::default())
});

pub struct Workload {
    pub manifest: Manifest,
    /// The size of the sweep; 0 if none runs.
    pub items: u64,
    seed: u64,
    /// The most nonces in the short search.
    nonces: u64,
    id: u64,
    vectors: OnceLock<Vec<Arc<Sample>>>,
    first_search: OnceLock<Option<Scan>>,
}

impl Workload {
    pub fn new(manifest: Manifest, seed: u64, items: Option<u64>) -> Self {
        static IDS: AtomicU64 = AtomicU64::new(0);
        let sweep = manifest.sweep.as_ref().filter(|_| !manifest.file_only);
        Self {
            items: sweep.map_or(0, |sweep| items.unwrap_or(sweep.items)),
            nonces: items.unwrap_or(u64::MAX),
            id: IDS.fetch_add(1, Relaxed),
            vectors: OnceLock::new(),
            first_search: OnceLock::new(),
            manifest,
            seed,
        }
    }

    /// Computes ahead what a test needs first, unless that would push out what another needs sooner.
    pub fn prepare(&self) {
        if CHUNKS.weight() < CACHE_BYTES / 2 {
            self.vectors();
            self.sweep(0).next();
            self.short_search(0);
        }
    }

    /// About how many items and nonces one round checks.
    pub fn size(&self) -> u64 {
        let scans: u64 = self.manifest.scans.iter().map(|scan| scan.count).sum();
        scans.saturating_add(self.items).saturating_add(self.manifest.vectors.len() as u64)
    }

    pub fn vectors(&self) -> &[Arc<Sample>] {
        self.vectors.get_or_init(|| timed(|| Sample::of_vectors(&self.manifest).into_iter().map(Arc::new).collect()))
    }

    /// The sweep, chunk by chunk. Each round has inputs of its own.
    pub fn sweep(&self, round: u32) -> impl Iterator<Item = Arc<Sample>> {
        self.manifest.sweep.iter().flat_map(move |sweep| {
            let input = &self.manifest.buffers[sweep.input];
            let row_bytes = if input.measured { SHORT + input.bytes / 64 } else { input.bytes };
            let row_bytes = row_bytes + sweep.reference.step_bytes().iter().sum::<usize>();
            let rows = (CHUNK_BYTES / row_bytes).clamp(1, CHUNK_ITEMS);
            // A power of two is a whole number of most work-groups.
            (0..self.items).step_by(1 << rows.ilog2()).map(move |first| {
                let items = first..self.items.min(first.saturating_add(1 << rows.ilog2()));
                let compute = || Ok::<_, Infallible>(Arc::new(self.chunk(sweep, round, items, None)));
                let Ok(chunk) = CHUNKS.get_or_insert_with(&(self.id, round, first), compute);
                chunk
            })
        })
    }

    /// Sweep items that all have one length, for timing.
    pub fn even_sample(&self, items: u64, length: usize) -> Option<Sample> {
        Some(self.chunk(self.manifest.sweep.as_ref()?, 0, 0..items, Some(length)))
    }

    fn chunk(&self, sweep: &Sweep, round: u32, items: std::ops::Range<u64>, length: Option<usize>) -> Sample {
        let (input, first) = (&self.manifest.buffers[sweep.input], items.start);
        let message = |item: u64| {
            let mut random = self.random(round, item);
            let length = match (sweep.reference.input_bytes, input.measured) {
                (Some(bytes), _) => bytes,
                (None, true) => {
                    length.map_or_else(|| message_length(item, input.bytes, &mut random), |n| n.min(input.bytes))
                }
                (None, false) => input.bytes,
            };
            random_bytes(&mut random, length)
        };
        timed(|| {
            let messages: Vec<_> = match self.manifest.nonce.as_ref().filter(|nonce| nonce.header == sweep.input) {
                Some(nonce) => {
                    let (header, start) = self.header(round, first, items.end - first);
                    items.map(|item| with_nonce(&header, start + (item - first) as u32, nonce.big_endian)).collect()
                }
                None => items.into_par_iter().map(message).collect(),
            };
            Sample::of_messages(&self.manifest, sweep, &messages, first, round)
        })
    }

    /// A short range whose every result the host knows. The target is one of them, so `<` for `<=` misses a nonce.
    pub fn short_search(&self, round: u32) -> Option<Scan> {
        let compute = || {
            let search = self.manifest.search.as_ref()?;
            let (reference, count) = (search.reference?, search.count.min(self.nonces));
            let (header, first) = self.header(round, u64::MAX, count);
            let nonces = first..=first + (count - 1) as u32;
            let scored = nonces.into_par_iter().map(|nonce| (score(reference, &header, nonce), nonce));
            let mut best: Vec<_> = timed(|| scored.collect());
            best.sort_unstable();
            best.truncate(if search.hits.atomic {
                (search.hits.capacity / 4).min(best.len() / 4).clamp(1, 16)
            } else {
                1
            });
            let (target, mut nonces) = (best.last()?.0, best.into_iter().map(|(_, nonce)| nonce).collect::<Vec<_>>());
            nonces.sort_unstable();
            Some(Scan { name: "the short search".into(), header, target, first, count, nonces })
        };
        if round == 0 { self.first_search.get_or_init(compute).clone() } else { compute() }
    }

    /// A random header, and a random nonce with `count` more after it.
    fn header(&self, round: u32, item: u64, count: u64) -> ([u8; HEADER_BYTES], u32) {
        let mut random = self.random(round, item);
        let header = random_bytes(&mut random, HEADER_BYTES).try_into().unwrap();
        (header, (random.next_u64() % ((1 << 32) - count)) as u32)
    }

    /// Each item has a stream of its own, so that it is the same whatever the size of the sweep.
    fn random(&self, round: u32, item: u64) -> Xoshiro256PlusPlus {
        let mix = |state: u64, word: u64| Xoshiro256PlusPlus::seed_from_u64(state).next_u64() ^ word;
        Xoshiro256PlusPlus::seed_from_u64(mix(mix(self.seed, round.into()), item))
    }
}

fn random_bytes(random: &mut impl Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    random.fill_bytes(&mut bytes);
    bytes
}

/// Every third item takes the next of all lengths, in a scattered order: the time of one launch then foretells the
/// next one's. The rest are short, but for a few in a slot that is longer still.
fn message_length(item: u64, slot: usize, random: &mut impl Rng) -> usize {
    // Being a prime above any count of lengths, it reaches them all.
    const STRIDE: u64 = 1657;
    let lengths = slot.min(EVERY_LENGTH) as u64 + 1;
    let mut between = |least: usize, most: usize| least + (random.next_u64() % (most - least + 1) as u64) as usize;
    match item {
        _ if item.is_multiple_of(3) && item / 3 < lengths => (item / 3 * STRIDE % lengths) as usize,
        1 if slot > EVERY_LENGTH => slot,
        _ if slot > EVERY_LENGTH && item.is_multiple_of(64) => between(EVERY_LENGTH, slot),
        // Shorter ones would come twice.
        _ => between(slot.min(8), slot.min(SHORT)),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn lengths(slot: usize) -> Vec<usize> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        (0..4096).map(|item| message_length(item, slot, &mut random)).collect()
    }

    #[test]
    fn a_default_sweep_has_every_length_that_fits() {
        for slot in [1, 7, 64, 80, 255, 1000, 1024] {
            assert_eq!(lengths(slot).into_iter().collect::<BTreeSet<_>>(), (0..=slot).collect(), "slot {slot}");
        }
    }

    #[test]
    fn most_messages_are_short_and_a_long_slot_is_filled() {
        let lengths = lengths(65536);
        assert!(lengths.iter().filter(|&&length| length <= SHORT).count() > 3000);
        assert_eq!(lengths.iter().max(), Some(&65536));
    }
}
