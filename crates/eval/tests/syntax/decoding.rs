//! Files as people save them.

use akslint_eval::syntax::{DecodeError, decode};

#[test]
fn unicode_encodings_give_the_same_text() {
    let text = "name = \"é😀\"\r\n";
    for written in [text.to_owned(), format!("\u{feff}{text}")] {
        let little = written.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = written.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, written.into_bytes()] {
            assert_eq!(decode(bytes).as_deref(), Ok(text));
        }
    }
    assert_eq!(decode(Vec::new()).as_deref(), Ok(""));
}

#[test]
fn latin_1_passes_only_in_comments_and_json() {
    let decoded = decode(b"# caf\xe9\na = 1 /* \xe9 */".into());
    assert_eq!(
        decoded.as_deref(),
        Ok("# caf\u{fffd}\na = 1 /* \u{fffd} */")
    );
    assert_eq!(
        decode(b"{\"a\": \"\xe9\"}".into()).as_deref(),
        Ok("{\"a\": \"\u{fffd}\"}")
    );
    for bytes in [
        &b"# \xe9\na = \"# \xe9\""[..],
        b"a = <<E\n# \xe9\nE\n",
        b"\ncaf\xe9 = 1",
    ] {
        assert_eq!(decode(bytes.into()), Err(DecodeError::NotUtf8 { line: 2 }));
    }
}

#[test]
fn nul_means_binary_outside_comments_and_strings() {
    assert!(decode(b"name = \"\0\" # \0\n".into()).is_ok());
    for bytes in [
        &b"\x7fELF\x02\x01\0\0"[..],
        b"\x89PNG\r\n\x1a\n\0",
        b"\0\0\0\0",
        b"\xff\xfea",
    ] {
        assert_eq!(decode(bytes.into()), Err(DecodeError::Binary));
    }
}
