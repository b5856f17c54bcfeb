use super::*;

/// A zip whose directory gives this size for its report.
fn claiming(size: u32, contents: &[u8]) -> Vec<u8> {
    let mut zip = zip_of("report.json", contents);
    let entry = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    zip
}

#[test]
fn a_bad_zip_is_refused_alone_and_left_out_among_many() {
    let (sandbox, report, whole) = (Sandbox::new(), stored(), fs::read(fixture()).unwrap());
    sandbox.write("good.zip", &whole).write("cut.zip", &whole[..whole.len() / 2]).write("empty.zip", "");
    sandbox.write("other.zip", zip_of("notes.txt", b"")).write("deep.zip", zip_of("report.json", &[b'['; 1 << 16]));
    sandbox.write("bomb.zip", claiming(1 << 30, b"{}")).write("liar.zip", claiming(100, &vec![b' '; 1 << 22]));
    sandbox.write("future.zip", zip_of("report.json", br#"{ "results": "another shape", "format": 3 }"#));
    forge(&sandbox, "newer.zip", &report, |report| report["format"] = 2.into());
    forge(&sandbox, "stray.zip", &report, |report| report["results"][1]["device"] = "9.9".into());
    fs::File::create(sandbox.path("huge.zip")).unwrap().set_len(129 << 20).unwrap();
    for (name, cause) in [
        ("cut.zip", "it is cut off"),
        ("empty.zip", "it is cut off"),
        ("other.zip", "it holds no report.json"),
        ("deep.zip", "its report.json is not a report"),
        ("bomb.zip", "its report.json is larger than the limit of 128 MiB"),
        ("liar.zip", "its report.json is damaged"),
        ("future.zip", "it has format 3, newer"),
        ("newer.zip", "it has format 2, newer"),
        ("stray.zip", "a result's device is not listed"),
        ("huge.zip", "it is larger than the limit of 128 MiB"),
        ("missing.zip", ""),
    ] {
        let words = format!("cannot read {name}: {cause}");
        for command in ["show", "diff good.zip", "replay"] {
            sandbox.run(&format!("{command} {name}")).exits(2).says(&words);
        }
        sandbox.run(&format!("show good.zip {name}")).exits(0).says(&words).says("1 zip: 1 fail; 1 left out");
    }
    sandbox.run("show cut.zip newer.zip").exits(2);
    sandbox.run("show tmp").exits(2).says("there is no zip to show");
}

#[test]
fn a_flood_of_text_is_cut_short() {
    let sandbox = Sandbox::new();
    forge(&sandbox, "long.zip", &stored(), |report| report["results"][1]["message"] = "a".repeat(9 << 20).into());
    assert!(sandbox.run("show long.zip").exits(0).says("The rest is past the limit").stdout.len() < 1 << 20);
}

/// Adds markup and escape codes to every text, but for the words that the format fixes.
fn poison(value: &mut Value) {
    const POISON: &str = "\"'><script>&]]>\x1b]0;title\x07\x1b[2J\0\r\u{202e}é";
    match value {
        Value::String(text) => text.push_str(POISON),
        Value::Array(values) => values.iter_mut().for_each(poison),
        Value::Object(map) => {
            let fixed = ["verdict", "status", "cause", "severity"];
            map.iter_mut().filter(|(key, _)| !fixed.contains(&key.as_str())).for_each(|(_, value)| poison(value));
            for key in ["defines", "properties", "environment"] {
                map.get_mut(key).into_iter().for_each(|names| names[POISON] = POISON.into());
            }
        }
        _ => {}
    }
}

#[test]
fn text_stays_text_in_html_xml_and_the_terminal() {
    let (sandbox, mut report) = (adder("1"), stored());
    forge(&sandbox, "good.zip", &report, |_| {});
    report["problems"] =
        serde_json::json!([{ "call": "", "message": "", "advice": "", "log": "", "severity": "broken" }]);
    forge(&sandbox, "bad.zip", &report, poison);
    let is_plain = |text: &str| !text.contains(['\x1b', '\x07', '\0', '\r', '\u{202e}']);
    for args in ["show bad.zip --html one.html", "show . --html all.html", "diff good.zip bad.zip"] {
        assert!(is_plain(&sandbox.run(args).says("<script>").console()), "{args}");
    }
    let replay = sandbox.run("replay bad.zip --junit junit.xml").exits(2).says("<script>");
    assert!(is_plain(&replay.console()));
    assert_eq!(junit::cases(&read(&sandbox, "junit.xml")), ["error"]);
    for page in [&read(&sandbox, "one.html"), &read(&sandbox, "all.html"), &replay.entries["report.html"]] {
        has(page, "&#34;&#39;&#62;&#60;script&#62;&#38;");
        lacks(page, "<script");
        assert!(is_plain(page));
    }
}
