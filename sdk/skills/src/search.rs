//! Ranked search (BM25) over anything that has a name and a description.

use crate::{
    packed::{self, Word, number, word},
    prompt::clip,
    terms,
};

/// A term in a name counts as this many in a description.
const NAME_WEIGHT: usize = 3;
/// Characters of a name, description or query that count, which bounds the index and the work.
const MAX_TEXT: usize = 2048;
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// An inverted index, read in place from the bytes that [`SearchIndex::build`] gives.
///
/// ```
/// # use mortise_skills::SearchIndex;
/// let bytes = SearchIndex::build([("list_rooms", "Lists meeting rooms."), ("book", "预订会议室")]);
/// assert_eq!(SearchIndex::open(&bytes).unwrap().search("会议", 5, |_| true), [1]);
/// ```
#[derive(Clone, Copy)]
pub struct SearchIndex<'a> {
    pub(crate) items: usize,
    /// Sorted hashes of terms, each with the end of its postings.
    terms: &'a [[Word; 2]],
    /// An item's position, shifted left past one byte of weight.
    postings: &'a [Word],
}

impl<'a> SearchIndex<'a> {
    /// Indexes `(name, description)` pairs.
    pub fn build(items: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Vec<u8> {
        let mut occurrences = Vec::<(u32, usize)>::new();
        let mut lengths = Vec::new();
        for (item, (name, description)) in items.into_iter().enumerate() {
            let before = occurrences.len();
            terms::each(clip(name.as_ref(), MAX_TEXT), |term| occurrences.extend([(term, item); NAME_WEIGHT]));
            terms::each(clip(description.as_ref(), MAX_TEXT), |term| occurrences.push((term, item)));
            lengths.push((occurrences.len() - before) as f32);
        }
        occurrences.sort_unstable();
        let mean_length = occurrences.len() as f32 / lengths.len() as f32;
        let (mut terms, mut postings) = (Vec::new(), Vec::new());
        for of_term in occurrences.chunk_by(|a, b| a.0 == b.0) {
            for in_item in of_term.chunk_by(|a, b| a.1 == b.1) {
                let (item, count) = (in_item[0].1, in_item.len() as f32);
                let weight = count / (count + K1 * (1.0 - B + B * lengths[item] / mean_length));
                postings.push(word(item << 8 | (weight * 255.0).ceil() as usize));
            }
            terms.extend([of_term[0].0.to_le_bytes(), word(postings.len())]);
        }
        packed::join(&[&word(lengths.len()), terms.as_flattened(), postings.as_flattened()])
    }

    /// `None` if the bytes are not an index.
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let [items, terms, postings] = packed::split(bytes)?;
        let items = number(items.try_into().ok()?);
        Some(Self { items, terms: packed::words(terms).as_chunks().0, postings: packed::words(postings) })
    }

    /// The positions of the best matches among the items that `wanted` accepts, best first.
    pub fn search(&self, query: &str, limit: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut asked = Vec::new();
        terms::each(clip(query, MAX_TEXT), |term| asked.push(term));
        asked.sort_unstable();
        asked.dedup();
        let mut scores = vec![0.0_f32; self.items];
        for postings in asked.into_iter().filter_map(|term| self.postings_of(term)) {
            let rarity = ((self.items as f32 + 1.0) / (postings.len() as f32 + 0.5)).ln();
            for posting in postings.iter().copied().map(number) {
                if let Some(score) = scores.get_mut(posting >> 8) {
                    *score += rarity * (posting & 0xFF) as f32;
                }
            }
        }
        let mut found: Vec<usize> = (0..self.items).filter(|&item| scores[item] > 0.0 && wanted(item)).collect();
        found.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        found.truncate(limit);
        found
    }

    fn postings_of(&self, term: u32) -> Option<&'a [Word]> {
        let at = self.terms.binary_search_by_key(&term, |[hash, _]| u32::from_le_bytes(*hash)).ok()?;
        let start = at.checked_sub(1).map_or(0, |previous| number(self.terms[previous][1]));
        self.postings.get(start..number(self.terms[at][1]))
    }
}
