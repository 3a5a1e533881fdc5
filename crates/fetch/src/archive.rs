//! Packs the files of a zip file or a gzipped tarball.

use std::io::{self, Read};

use akslint_parser::Pack;
use flate2::bufread::{DeflateDecoder, GzDecoder};
use rawzip::{CompressionMethod, ZipArchive};
use tar::EntryType;

use crate::error::Error;
use crate::limits::{MAX_BYTES, MAX_FILE_BYTES};

/// The files in `bytes`, or `None` if they are not an archive of either kind.
pub(crate) fn pack(bytes: &[u8]) -> Option<Result<Pack, Error>> {
    let packed = match bytes {
        [b'P', b'K', ..] => zip(bytes),
        [0x1f, 0x8b, ..] => tarball(bytes),
        _ => return None,
    };
    Some(packed.map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => Error::TooLarge,
        _ => Error::BadArchive(cause),
    }))
}

fn tarball(bytes: &[u8]) -> io::Result<Pack> {
    let mut pack = Pack::default();
    let mut archive = tar::Archive::new(GzDecoder::new(bytes).take(MAX_BYTES));
    let mut read = || -> io::Result<()> {
        for entry in archive.entries()? {
            let mut entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = entry.link_name_bytes().unwrap_or_default();
            let target = String::from_utf8_lossy(&target).into_owned();
            match entry.header().entry_type() {
                EntryType::Regular => pack.add_file(&path, contents(&mut entry)?.as_deref()),
                EntryType::Symlink => pack.add_link(&path, &target),
                // The target of a hard link starts from the top.
                EntryType::Link => {
                    let depth = path.trim_start_matches("./").matches('/').count();
                    pack.add_link(&path, &("../".repeat(depth) + &target));
                }
                _ => {}
            }
        }
        Ok(())
    };
    let outcome = read();
    match archive.into_inner().limit() {
        0 => Err(io::ErrorKind::FileTooLarge.into()),
        _ => outcome.map(|()| pack),
    }
}

fn zip(bytes: &[u8]) -> io::Result<Pack> {
    let (mut pack, mut unpacked) = (Pack::default(), 0);
    let archive = ZipArchive::from_slice(bytes).map_err(io::Error::other)?;
    for header in archive.entries() {
        let header = header.map_err(io::Error::other)?;
        if header.is_dir() {
            continue;
        }
        let entry = archive.get_entry(header.wayfinder());
        let entry = entry.map_err(io::Error::other)?;
        let file = match header.compression_method() {
            CompressionMethod::STORE => contents(entry.verifying_reader(entry.data()))?,
            _ => contents(entry.verifying_reader(DeflateDecoder::new(entry.data())))?,
        };
        unpacked += file.as_ref().map_or(MAX_FILE_BYTES, |it| it.len() as u64);
        if unpacked > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // Some tools on Windows write `\`.
        let path = String::from_utf8_lossy(header.file_path().as_ref()).replace('\\', "/");
        match file {
            Some(target) if header.mode().is_symlink() => {
                pack.add_link(&path, &String::from_utf8_lossy(&target));
            }
            file => pack.add_file(&path, file.as_deref()),
        }
    }
    Ok(pack)
}

/// The bytes of `file`, unless there are more than a check would read.
fn contents(file: impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_FILE_BYTES).then_some(bytes))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn names(bytes: &[u8]) -> Vec<std::ffi::OsString> {
        let entries = pack(bytes).unwrap().unwrap().entries("aks");
        entries.into_iter().map(|entry| entry.name).collect()
    }

    #[test]
    fn a_tarball_is_read_unless_it_is_cut_short() {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
        let mut header = tar::Header::new_gnu();
        header.set_size(3);
        tar.append_data(&mut header, "./aks/main.tf", &b"# a"[..])
            .unwrap();
        let bytes = tar.into_inner().unwrap().finish().unwrap();
        assert_eq!(names(&bytes), ["main.tf"]);
        assert!(pack(&bytes[..300]).unwrap().is_err());
    }

    #[test]
    fn a_zip_file_is_read_unless_it_is_cut_short() {
        let mut bytes = Vec::new();
        let mut zip = rawzip::ZipArchiveWriter::new(&mut bytes);
        let (mut entry, config) = zip.new_file("aks/main.tf").start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(b"# a").unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
        zip.finish().unwrap();
        assert_eq!(names(&bytes), ["main.tf"]);
        assert!(pack(&bytes[..30]).unwrap().is_err());
    }
}
