//! What redaction removes, what it leaves, and that the last net keeps JSON and HTML whole. All names are invented.

use std::{collections::BTreeSet, env, fs, path::Path};

use clvet::redact::{Identity, Redactor, Text, display_path};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

fn redactor(user: &str, home: &str, host: &str) -> Redactor {
    Redactor::new(&Identity {
        users: vec![user.into()],
        homes: vec![home.into()],
        hosts: vec![host.into()],
        ..Identity::default()
    })
}

fn stranger() -> Redactor {
    redactor("velmira", "/home/velmira", "thistledown")
}

/// Each line is `text => redacted text`.
#[track_caller]
fn assert_redacts(redactor: &Redactor, cases: &str) {
    let mut faults = Vec::new();
    for line in cases.trim().lines() {
        let (text, want) = line.trim().split_once(" => ").unwrap();
        let got = redactor.redact(text);
        if got != want || redactor.redact(&got) != got {
            faults.push(format!("{text}\n   got {got}\n  want {want}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const ORDINARY_OUTPUT: &str = r#"
18.1.0.15
10.18.10.42
Driver Version: 31.0.101.99, upgraded from 23.20.16.49 to 24.20.100.62; OpenCL 1.2 (Build 5.2.0.94)
OpenCL 3.0 CUDA 12.4.131, 550.54.15, Mesa 24.0.9-0ubuntu0.2, PCI 0000:65:00.0, 12:30:59, 5.15.153.1-microsoft
NVIDIA GeForce RTX 4090, gfx1100, AMD Radeon RX Vega, Intel(R) Arc(TM) A770, pthread-skylake-avx512, x86_64
/usr/lib/nvidia/libOpenCL.so.1 /opt/amd/lib /opt/intel/lib /dev/dri/card0 /dev/nvidia0 /proc/1/root /tmp/x/k.cl:3:4
/usr/lib/x86_64-linux-gnu/mesa/libRusticlOpenCL.so /etc/OpenCL/vendors/mesa.icd /usr/src/drivers/media/core/a.c
C:\Program Files (x86)\Intel\OpenCL\bin C:\AMD\Radeon C:\Users\Public\k.cl %SystemRoot%\\System32\\OpenCL.dll
C:\Windows\System32\config\systemprofile\AppData\Local %USERPROFILE%\AppData\Local ~/reports/clvet-1.zip
kernels/test/luffa.cl:12:7: error: use of undeclared identifier 'max'; did you mean 'fmax'?
uint owner = max(a, b) / pi; x = ~mask & (n/max); // test the root/leaf case
/srv/home/.cache/pocl /srv/users/k.cl:3:4 x = ~mask/size; //comment/with/slashes https://example.org/nvidia/mesa/issues
digest 00:1b:44:11:3a:b7:90:12 d41d8cd98f00b204e9800998ecf8427e 0xdeadbeef 2001:0db8:85a3:0000:0000:8a2e:0370:7334:1234
%20 = call i32 @llvm.umax.i32(i32 %a, i32 %b) max@plt test@GLIBC_2.14 main@libpocl.so face::add()
CL_DEVICE_MAX_WORK_GROUP_SIZE, cl_khr_device_uuid cl_khr_fp64, Max compute units 8, host memory, a generic test runner
{"kernel":"blake","variant":"tuned","status":"build-error","cause":"this-device","items":4096}
"#;

#[test]
fn anyones_profile_goes_in_every_spelling() {
    assert_redacts(
        &stranger(),
        r#"
        D:\Users\Orsolt\k.cl:1:2 => D:\Users\<user>\k.cl:1:2
        C:\Users\orsolt van der quist\k.cl => C:\Users\<user>\k.cl
        C:\Users\Quist, Max (work)\AppData\k.cl => C:\Users\<user>\AppData\k.cl
        no folder 'C:\Users\Orsolt de Quist' here => no folder 'C:\Users\<user>' here
        C:\Users\Orsolt is missing, see docs/x.md => C:\Users\<user> is missing, see docs/x.md
        C:\Users\Orsolt TEMP=D:\t => C:\Users\<user> TEMP=D:\t
        C:\Users\Orsolt D:\t => C:\Users\<user> D:\t
        -I/home/orsolt -I/opt/include => -I/home/<user> -I/opt/include
        ['/home/orsolt','/usr'] (in /home/quist). => ['/home/<user>','/usr'] (in /home/<user>).
        /home/orsolt:/usr/bin => /home/<user>:/usr/bin
        /export/home2/users/orsolt/k.cl => /export/home2/users/<user>/k.cl
        /mnt/c/Users/Orsolt\ Quist/k.cl => /mnt/c/Users/<user>/k.cl
        C:\Пользователи\Ярополка\k.cl => C:\Пользователи\<user>\k.cl
        C:¥Users¥霧島葵¥k.cl => C:¥Users¥<user>¥k.cl
        C:\Users\????\k.cl => C:\Users\<user>\k.cl
        C:\Users\u123456\k.cl => C:\Users\<user>\k.cl
        C%3A%5CUsers%5COrsolt%20Quist%5Ck.cl => C%3A%5CUsers%5C<user>%5Ck.cl
        "C:\\Users\\\xd0\xaf\xd1\x80\\k.cl" => "C:\\Users\\<user>\\k.cl"
        "/home/\320\257\321\200/k.cl" => "/home/<user>/k.cl"
        "C:\\Users\\\u9727\u5cf6\\k.cl" => "C:\\Users\\<user>\\k.cl"
        C:\Users\Zo<E9> M<E4>rk\k.cl => C:\Users\<user>\k.cl
        E:\Konten\Orsolt\AppData\Local => E:\Konten\<user>\AppData\Local
        see ~orsolt/k.cl => see ~<user>/k.cl
        C:\Users\x\OneDrive - Quist & Sons\k.cl => C:\Users\<user>\OneDrive - <organisation>\k.cl
        "\\\\quistfs\\share\\k.cl" => "\\\\<host>\\share\\k.cl"
        "#,
    );
}

#[test]
fn addresses_and_ids_go() {
    assert_redacts(
        &stranger(),
        r"
        mail o.quist@post.example. => mail <email>.
        [orsolt@kiln build]$ ls => [<user>@<host> build]$ ls
        https://orsolt:secret@proxy:80/ => https://<user>@<host>:80/
        driver 10.18.10.42 cannot connect to 10.0.0.7 => driver 10.18.10.42 cannot connect to <address>
        lost 172.20.1.9, 8.8.4.4:53 and 127.0.0.1 => lost <address>, <address>:53 and 127.0.0.1
        [2001:db8::7]:80 fe80::1c2:3ff:fe04:5%eth0 => [<address>]:80 <address>%eth0
        ether 02:42:AC:11:00:09 => ether <address>
        MIG-0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0 => MIG-<id>
        Serial Number    : 1324821054321 => Serial Number    : <id>
        Device LUID 5a1c-010000000000 => Device LUID <id>
        USERNAME=orsolt COMPUTERNAME=KILN uid=1001(quist) => USERNAME=<user> COMPUTERNAME=<host> uid=1001(<user>)
        ",
    );
}

#[test]
fn distinctive_names_go_anywhere() {
    let identity = Identity {
        users: vec!["eric".into(), "zora".into(), "Ярополка".into(), "霧島葵".into()],
        real_names: vec!["Max Öllenqvist,Room 4,,".into()],
        homes: vec!["/srv/people/eq7".into()],
        hosts: vec!["kiln-07.quistlab.example".into(), "3f2a9c1b7d4e".into()],
    };
    assert_redacts(
        &Redactor::new(&identity),
        r#"
        ERIC wrote a generic max() => <user> wrote a generic max()
        "one\neric" /tmp/uidzora/x => "one\n<user>" /tmp/uid<user>/x
        by Max Öllenqvist, or OLLENQVIST => by <user>, or <user>
        ярОполка и 用户霧島葵的 => <user> и 用户<user>的
        \u9727\u5cf6\u8475 %E9%9C%A7%E5%B3%B6%E8%91%B5 => <user> <user>
        -I/srv/people/eq7/x /srv/people/eq77 => -I<home>/x /srv/people/eq77
        KILN-07 kiln-07.log quistlab.example => <host> <host>.log <host>
        on 3f2a9c1b7d4e got 003f2a9c1b7d4e00 => on <host> got 003f2a9c1b7d4e00
        "#,
    );
}

#[test]
fn ordinary_names_go_only_where_they_stand_as_names() {
    assert_redacts(
        &redactor("max", "/home/max", "vm"),
        r#"
        /home/max/.cache/max/k.cl: max(a, b) => <home>/.cache/max/k.cl: max(a, b)
        /scratch/max/k.cl D:\max\k.cl => /scratch/<user>/k.cl D:\<user>\k.cl
        /tmp/runtime-max /var/tmp/max/ /tmp/max.cl => /tmp/runtime-<user> /var/tmp/<user>/ /tmp/max.cl
        max@vm max@kiln git@vm => <user>@<host> <user>@<host> <user>@<host>
        User: max, {"login":"max"}, for user max. => User: <user>, {"login":"<user>"}, for user <user>.
        AzureAD\max QUIST\max \\vm\share vm.local => <host>\<user> <host>\<user> \\<host>\share <host>
        Linux vm 6.1.0, hostname: vm, a vm => Linux <host> 6.1.0, hostname: <host>, a vm
        "#,
    );
}

#[test]
fn ordinary_output_survives_any_ordinary_identity() {
    let names = "root runner admin nvidia mesa max test pi dev amd intel a cl user ubuntu vm localhost vega blake \
        tuned kernel status build-error deadbeef 4096 gfx1100 x86_64 media home";
    for name in names.split(' ') {
        let home = if name == "root" { "/root".into() } else { format!("/home/{name}") };
        let redactor = redactor(name, &home, name);
        for line in ORDINARY_OUTPUT.lines() {
            assert_eq!(redactor.redact(line), line, "as {name}");
            assert_eq!(redactor.scrub(line), line, "as {name}");
        }
    }
}

#[test]
fn a_home_that_is_nobodys_hides_nothing() {
    for home in ["", "/", "/tmp", r"C:\", "."] {
        let redactor = redactor("", home, "");
        ORDINARY_OUTPUT.lines().for_each(|line| assert_eq!(redactor.redact(line), line, "with {home}"));
    }
}

#[test]
fn a_home_called_home_holds_no_profiles() {
    assert_redacts(&redactor("ci", "/srv/ci/home", "vm"), "/srv/ci/home/reports/x.zip => <home>/reports/x.zip");
}

#[test]
fn controls_become_harmless_before_names_are_matched() {
    let redact = |text| stranger().redact(text);
    assert_eq!(redact("vel\x1b[1;31mmira\x1b(B\tok\r\n"), "<user>\tok\n");
    assert_eq!(redact("\x1b]8;;file:///x\x1b\\link\x1b]0;cut short\nnext"), "link␛]0;cut short\nnext");
    assert_eq!(redact("a\0b\rc\u{202e}d\u{85}\u{ffff}"), "a␀b␍c<U+202E>d<U+0085><U+FFFF>");
    assert_eq!(redact("v\0e\0l\0m\0i\0r\0a\0!"), "<user>!");
}

#[test]
fn scrub_keeps_escapes_and_markup_whole() {
    let redactor = redactor("tolvane", "/home/tolvane", "bramblewick");
    assert_eq!(redactor.scrub("<td>TOLVANE@Bramblewick</td>"), "<td>[user]@[host]</td>");
    assert_eq!(redactor.scrub(r#"["\tolvane","\u001bramblewick"]"#), r#"["\\[user]","\u001bramblewick"]"#);
}

#[test]
fn text_behaves_as_a_string() {
    let text = Text::new("/home/orsolt-q/k");
    assert_eq!(format!("{text:>16}|"), "  /home/<user>/k|");
    assert_eq!(serde_json::to_string(&text).unwrap(), r#""/home/<user>/k""#);
    assert!(BTreeSet::from([text]).contains("/home/<user>/k"));
    assert_eq!(schemars::schema_for!(Text).get("type").unwrap(), "string");
    let stored: Text = serde_json::from_str(r#""/home/orsolt\u001b[2J\u0007""#).unwrap();
    assert_eq!(&*stored, "/home/orsolt␇");
}

#[test]
fn paths_can_still_be_found() {
    let zip = Path::new("reports").join("clvet-1.zip");
    assert_eq!(Path::new(&*display_path(&env::current_dir().unwrap().join(&zip))), zip);
    assert_eq!(&*display_path(Path::new("/tmp/x/clvet-1.zip")), "/tmp/x/clvet-1.zip");
    assert_eq!(&*display_path(Path::new("/home/orsolt-q/clvet-1.zip")), "/home/<user>/clvet-1.zip");
    let in_home = display_path(&env::home_dir().unwrap().join(&zip));
    assert!(in_home.starts_with(if cfg!(windows) { "%USERPROFILE%" } else { "~" }), "{in_home}");
}

/// A rule that rescans its line would take hours over these.
#[test]
fn one_huge_line_of_near_misses_is_redacted_to_its_end() {
    let redactor = redactor("a", "/home/a", "vm");
    for unit in ["a", "/", "\\", "a@", "/home/", "1.", "%2F", "a/", "vm.", "\x1b]", "/users/A B", "é", "uuid ", "//a"]
    {
        let text = unit.repeat(200_000 / unit.len()) + "; /home/orsolt/k.cl";
        assert!(redactor.redact(&text).ends_with("/home/<user>/k.cl"), "{unit}");
    }
}

#[test]
#[ignore = "needs $CLVET_DATA/redaction.jsonl"]
fn the_corpus_passes() {
    let folder = env::var_os("CLVET_DATA").expect("CLVET_DATA names the folder with redaction.jsonl");
    let corpus = fs::read_to_string(Path::new(&folder).join("redaction.jsonl")).unwrap();
    assert!(!corpus.trim().is_empty());
    let mut faults = Vec::new();
    for line in corpus.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let name = |key| case["identity"][key].as_str().unwrap();
        let list = |key| case[key].as_array().unwrap().iter().map(|item| item.as_str().unwrap());
        let redactor = redactor(name("user"), name("home"), name("host"));
        let got = redactor.redact(case["text"].as_str().unwrap());
        let leaks = list("gone").any(|gone| got.to_lowercase().contains(&gone.to_lowercase()));
        if leaks || !list("kept").all(|kept| got.contains(kept)) || redactor.scrub(&got) != got {
            faults.push(format!("{}: {got}", case["id"]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// No ordinary word starts like these.
const NAME: &str = "[BNRTZ]q[a-z]{4,8}|Zq[a-zäéøł]{4,8}|Ж[а-я]{5,8}|Ξ[α-ω]{5,8}|[一-龥]{2,4}|[가-힣]{2,4}";

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "/", "\\", "\\\\", " ", "\n", "\r", "\0", "\x1b", "[1m", "@", ":", ".", "-", "~", "=", "\"", "'", "<", ">", ",",
    "%", "%2F", "%C3", "\\u00e9", "\\xd0", "\\n", "<E9>", "&#39;", "é", "İ", "ß", "葵", "¥", "C:", "home",
    "Users", "AppData", "tmp", "max", "vm", "velmira", "Quist", "user", "USER=", "host", "<user>", "10.0.0.1",
    "post.example", "file:", "OneDrive - ", "uuid", "12345678", "2001:db8::1",
];

fn junk() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..24).prop_map(|fragments| fragments.concat())
}

fn spelling() -> impl Strategy<Value = fn(&str) -> String> {
    fn escape(text: &str, write: fn(char) -> String) -> String {
        text.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { write(c) }).collect()
    }
    let spellings: Vec<fn(&str) -> String> = vec![
        str::to_owned,
        str::to_uppercase,
        str::to_lowercase,
        |text| text.replace('\\', "/"),
        |text| text.replace('\\', r"\\\\"),
        |text| text.as_bytes().escape_ascii().to_string(),
        |text| text.escape_default().to_string(),
        |text| escape(text, |c| c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()),
        |text| escape(text, |c| format!("\\u{:04x}", u32::from(c))),
        |text| escape(text, |c| format!("&#{};", u32::from(c))),
    ];
    select(spellings)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_profile_loses_its_name_and_nothing_else(
        root in select(vec![r"c:\users\", "/home/", r"d:\documents and settings\", "/run/media/"]),
        words in prop::collection::vec(NAME, 1..4),
        spell in spelling(),
    ) {
        let (before, after) = (spell(root), spell(r"\k.cl:3:4: error"));
        let got = stranger().redact(&format!("{before}{}{after}", spell(&words.join(" "))));
        prop_assert_eq!(got, format!("{before}<user>{after}"));
    }

    #[test]
    fn an_own_name_goes_in_every_spelling(name in NAME, spell in spelling()) {
        let got = redactor(&name, "", "").redact(&format!("lock of uid{}x is busy", spell(&name)));
        prop_assert_eq!(got, "lock of uid<user>x is busy");
    }

    #[test]
    fn a_second_pass_changes_nothing(text in junk(), user in select(vec!["max", "velmira", "user"])) {
        let redactor = redactor(user, &format!("/home/{user}"), "vm");
        let once = redactor.redact(&text);
        prop_assert!(!once.contains(['\x1b', '\0', '\r']));
        prop_assert_eq!(redactor.redact(&once), once);
    }

    #[test]
    fn scrubbed_json_parses(name in NAME, before in junk(), after in junk()) {
        let name = name.to_lowercase();
        let beheaded: String = name.chars().skip(1).collect();
        let lookalikes = ["\n", "\t", "\r", "\x08", "\x1b"].map(|control| format!("{control}{beheaded}"));
        let json = serde_json::json!({ "message": format!("{before}{name}{after}"), "log": lookalikes }).to_string();
        let parsed: serde_json::Value = serde_json::from_str(&redactor(&name, "", "").scrub(&json)).unwrap();
        prop_assert_eq!(&parsed["message"], &format!("{before}[user]{after}"));
    }
}
