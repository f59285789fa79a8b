//! Applies the fixes that are sure.

use crate::problem::Finding;

/// One round of edits, or `None` if there is nothing to apply.
pub fn repair(source: &[char], findings: &[Finding]) -> Option<Vec<char>> {
    let wraps = findings.iter().all(|finding| finding.wraps);
    let mut edits: Vec<_> =
        findings.iter().filter(|finding| finding.wraps == wraps).flat_map(|finding| &finding.edits).collect();
    if edits.is_empty() {
        return None;
    }
    // Stable, so insertions at one position keep their outside-in order.
    edits.sort_by_key(|(span, _)| *span);

    let mut repaired = Vec::with_capacity(source.len());
    let mut copied = 0;
    for (span, text) in edits {
        // An edit that overlaps an earlier one is found again in the next round.
        if span.start >= copied {
            repaired.extend(&source[copied..span.start]);
            repaired.extend(text.chars());
            copied = span.end;
        }
    }
    repaired.extend(&source[copied..]);
    Some(repaired)
}
