//! Bytes that are read in place: length-prefixed sections, and tables of little-endian numbers.

pub(crate) type Word = [u8; 4];

pub(crate) fn word(number: usize) -> Word {
    u32::try_from(number).expect("an index is far below 4 GiB").to_le_bytes()
}

pub(crate) fn number(word: Word) -> usize {
    u32::from_le_bytes(word) as usize
}

pub(crate) fn join(sections: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(sections.iter().map(|section| section.len() + size_of::<Word>()).sum());
    for section in sections {
        bytes.extend(word(section.len()));
        bytes.extend_from_slice(section);
    }
    bytes
}

pub(crate) fn split<const N: usize>(mut bytes: &[u8]) -> Option<[&[u8]; N]> {
    let mut sections = [&[][..]; N];
    for section in &mut sections {
        let (length, rest) = bytes.split_first_chunk()?;
        (*section, bytes) = rest.split_at_checked(number(*length))?;
    }
    bytes.is_empty().then_some(sections)
}

pub(crate) fn words(bytes: &[u8]) -> &[Word] {
    bytes.as_chunks().0
}
