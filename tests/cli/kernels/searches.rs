//! Searches, on a small SHA-256 miner with faults put in. Hits are computed here.

use std::fs;
use std::ops::Range;

use sha2::{Digest, Sha256};

use super::{edit, example, with};
use crate::drivers::rig::Rig;
use crate::sandbox::{Run, Sandbox, data};

const KERNEL: &str = r#"#include "sha256.h"
kernel void k(global const uint *header, ulong target, volatile global uint *found) {
    uint nonce = get_global_id(0), state[8];
    hash_header(header, reverse_bytes(nonce), state);
    ulong score = upsample(reverse_bytes(state[7]), reverse_bytes(state[6]));
    if (score <= target) {
        uint place = atomic_inc(found);
        if (place < ROOM) found[1 + place] = nonce;
    }
}"#;

const MANIFEST: &str = "[buffers]\nheader = { bytes = 80, swap = 4 }\nfound = { bytes = 1024 }
[[stage]]\nsource = 'k.cl'\nentry = 'k'\ndefines = { ROOM = 255 }\nargs = ['header', { value = 'target' }, 'found']
[nonce]\nheader = 'header'
[search]\nreference = 'sha256'\nhits = { buffer = 'found' }\n";

const START: [u8; 76] = [0x5a; 76];
const END: u64 = 1 << 32;
/// One nonce in 64 meets it.
const EASY: u64 = u64::MAX / 64;

fn score(nonce: u64) -> u64 {
    u64::from_le_bytes(Sha256::digest([&START[..], &(nonce as u32).to_le_bytes()].concat())[24..].try_into().unwrap())
}

fn hits(nonces: Range<u64>, target: u64) -> Vec<u64> {
    nonces.filter(|&nonce| score(nonce) <= target).collect()
}

fn record(nonces: Range<u64>, target: u64) -> String {
    let list: Vec<_> = hits(nonces.clone(), target).iter().map(u64::to_string).collect();
    let (header, first, count, list) = (hex::encode(START), nonces.start, nonces.end - nonces.start, list.join(", "));
    format!("Header = {header}00000000\nTarget = {target:016X}\nFirst = {first}\nCount = {count}\nNonces = {list}\n\n")
}

fn miner(kernel: &str, manifest: &str) -> Sandbox {
    let sandbox = with(kernel, manifest);
    sandbox.write("sha256.h", example("sha256.h"));
    sandbox
}

fn search(kernel: &str, manifest: &str, records: &str) -> Run {
    miner(kernel, manifest).write("v.rsp", records).run("--manifest m.toml --vectors v.rsp")
}

fn without_reference(manifest: &str) -> String {
    edit(manifest, "reference = 'sha256'", "")
}

fn with_room(room: usize) -> String {
    edit(&edit(MANIFEST, "255", &room.to_string()), "1024", &(4 + 4 * room).to_string())
}

#[test]
fn any_count_works_from_any_first_nonce() {
    let ranges = [0..1, 5..68, 1000..3001, (1 << 31) - 100..(1 << 31) + 100, END - 1001..END, END - 1..END];
    let records = ranges.map(|range| [0, EASY, u64::MAX / 2].map(|target| record(range.clone(), target)).concat());
    for manifest in [MANIFEST.into(), without_reference(MANIFEST)] {
        search(KERNEL, &manifest, &records.concat()).passes(3 * (1 + 63 + 2001 + 200 + 1001 + 1));
    }
}

#[test]
fn a_range_that_is_no_range_is_refused() {
    let good = record(END - 10..END, 0);
    for (old, new, line, cause) in [
        ("Count = 10", "Count = 11", 4, "from 1 to 10"),
        ("Count = 10", "Count = 0", 4, "from 1 to 10"),
        ("First = 4", "First = 5", 3, "not a decimal number in range"),
        ("Nonces = ", "Nonces = 7", 5, "7 is outside the range"),
        ("Target = ", "Target = 1", 2, "up to 64 bits"),
        ("Header = 5a", "Header = ", 1, "79 bytes, not 80"),
    ] {
        search(KERNEL, MANIFEST, &edit(&good, old, new)).refuses(&format!("v.rsp:{line}:"), cause);
    }
}

#[test]
fn a_full_hit_list_loses_nothing() {
    let all = record(7..1007, u64::MAX);
    for manifest in [MANIFEST.into(), with_room(16), without_reference(&with_room(16))] {
        search(KERNEL, &manifest, &all).passes(1000);
    }
    // Hits may also come closer together than the target foretells.
    let dense =
        (0..).map(|first| first..first + 64).find(|range| hits(range.clone(), u64::MAX / 8).len() > 17).unwrap();
    let small_groups = edit(&with_room(16), "args", "local_size = 4\nargs");
    let range = dense.start - 4..dense.end;
    search(KERNEL, &small_groups, &record(range, u64::MAX / 8)).passes(68);

    let lossy = edit(KERNEL, "score <= target", "score <= target && nonce != 500");
    search(&lossy, MANIFEST, &all).ends("wrong", "missed nonces in the search at v.rsp:1: 500");
    search(&lossy, &with_room(16), &all).ends("wrong", "counted 63 hits where there are 64");
}

#[test]
fn missed_and_false_nonces_are_told_apart() {
    let missed = hits(0..2000, EASY)[3];
    let invented = (1500..).find(|&nonce| score(nonce) > u64::MAX / 2).unwrap();
    let kernel =
        edit(KERNEL, "score <= target", &format!("(score <= target && nonce != {missed}) || nonce == {invented}"));
    let at = "nonces in the search at v.rsp:1";
    for manifest in [MANIFEST.into(), without_reference(MANIFEST)] {
        let run = search(&kernel, &manifest, &record(0..2000, EASY)).exits(1);
        assert_eq!(run.message(), format!("missed {at}: {missed}; false {at}: {invented}"));
    }
}

#[test]
fn a_kernel_that_does_nothing_cannot_pass_as_no_hits() {
    let (idle, no_hits) = (edit(KERNEL, "score <= target", "0"), record(0..3000, 0));
    search(&idle, MANIFEST, &no_hits).ends("wrong", "lists no hit from 0 to 63");
    search(&idle, &without_reference(MANIFEST), &no_hits).ends("wrong", "lists no hit from 0 to 63");
    search(&idle, &with_room(2), &no_hits).ends("wrong", "the short search");
    search(&idle, &without_reference(&with_room(2)), &no_hits).ends("wrong", "the proof that it ran");
    search(KERNEL, &without_reference(&with_room(2)), &no_hits).passes(3001);
}

#[test]
fn nor_can_one_launch_that_does_nothing() {
    // The first launch is one work-group, so the second starts at 64.
    let skipping = edit(KERNEL, "score <= target", "score <= target && get_global_offset(0) != 64");
    let racy = edit(MANIFEST, "buffer = 'found'", "buffer = 'found', atomic = false");
    for manifest in [MANIFEST.into(), without_reference(MANIFEST), with_room(16), racy] {
        search(&skipping, &manifest, &record(0..3000, 0)).ends("wrong", "lists no hit from 64 to");
        search(KERNEL, &manifest, &record(0..3000, 0)).passes(3000);
    }
}

#[test]
fn a_launch_that_the_driver_drops_once_is_found_by_the_next() {
    let rig = Rig::with("clEnqueueNDRangeKernel kernel:k nth:2 = return 0");
    rig.write("m/k.cl", KERNEL).write("m/sha256.h", example("sha256.h")).write("m/k.toml", MANIFEST);
    rig.write("v.rsp", record(0..3000, 0));
    rig.run("--kernel k --vectors v.rsp").ends("wrong", "missed nonces in the search at v.rsp:1");
}

#[test]
fn a_result_equal_to_the_target_is_a_hit() {
    let strict = edit(KERNEL, "<= target", "< target");
    for items in [1, 64, 1024] {
        let args = format!("--manifest m.toml --items {items}");
        miner(KERNEL, MANIFEST).run(&args).passes(items);
        miner(&strict, MANIFEST).run(&args).ends("wrong", "missed nonces in the short search");
    }
    let best = (0..3000).min_by_key(|&nonce| score(nonce)).unwrap();
    search(&strict, MANIFEST, &record(0..3000, score(best))).ends("wrong", &format!("v.rsp:1: {best}"));
}

#[test]
fn a_wild_counter_is_wrong() {
    let kernel = edit(KERNEL, "uint place = atomic_inc(found)", "uint place = atomic_add(found, 0x100000)");
    search(&kernel, MANIFEST, &record(0..64, u64::MAX)).ends("wrong", "counted 67108864 hits among 64 nonces");
}

#[test]
fn the_hit_list_and_the_target_may_lie_anywhere() {
    // Entries of a tag and a big-endian nonce, then the counter. The target's high word comes first.
    let kernel = edit(KERNEL, "ulong target", "constant uint *setup");
    let kernel = edit(&kernel, "<= target", "<= upsample(setup[1], setup[2]) && setup[0] == 9");
    let kernel = edit(&kernel, "atomic_inc(found)", "atomic_inc(found + 2 * ROOM)");
    let kernel = edit(&kernel, "found[1 + place] = nonce", "found[2 * place + 1] = reverse_bytes(nonce)");
    let manifest = edit(MANIFEST, "bytes = 1024 }", "bytes = 2044 }\nsetup = { hex = '09000000 00000000 00000000' }");
    let layout = "buffer = 'found', count_at = 2040, first_at = 4, stride = 8, capacity = 255, big_endian = true }
        target = { buffer = 'setup', at = 4, swap = [4, 8] }";
    let manifest = edit(&edit(&manifest, "{ value = 'target' }", "'setup'"), "buffer = 'found' }", layout);
    search(&kernel, &manifest, &(record(100..2100, EASY) + &record(0..1000, u64::MAX))).passes(3000);
}

#[test]
#[ignore = "needs CLVET_DATA"]
fn the_shortest_real_search_with_a_hit_finds_it() {
    let file = fs::read_to_string(data().join("searches/neoscrypt.rsp")).unwrap();
    let value = |record: &str, key: &str| record.lines().find_map(|line| line.strip_prefix(key)).map(String::from);
    let count = |record: &str| value(record, "Count = ").unwrap().parse::<u64>().unwrap();
    let with_hits = file.split("\n\n").filter(|record| value(record, "Nonces = ").is_some_and(|list| !list.is_empty()));
    let shortest = with_hits.min_by_key(|record| count(record)).unwrap();
    let run = Sandbox::new().write("v.rsp", shortest).run("--kernel neoscrypt --vectors v.rsp --shard 1/1000");
    run.passes(count(shortest));
}
