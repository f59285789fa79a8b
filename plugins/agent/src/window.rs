//! Keeps a conversation within the model's context.

use crate::{
    excerpt,
    history::{CallResult, Prefix, Turn},
};

const CLEARED: &str = "[This result was removed to fit your context. Make the call again if you need it.]";
/// The framing of a message or a call.
const OVERHEAD_BYTES: usize = 48;

/// About the bytes that the model reads.
pub fn size(prefix: &Prefix, turns: &[Turn]) -> usize {
    let tools: usize = prefix.tools.iter().map(|tool| tool.line().len()).sum();
    prefix.system.len() + tools + turns.iter().filter(|turn| !turn.left_out).map(turn_size).sum::<usize>()
}

fn turn_size(turn: &Turn) -> usize {
    let calls = turn.calls().flat_map(|call| [&*call.arguments, call.outcome().0]);
    let texts = turn.steps.iter().map(|step| &*step.text).chain([&*turn.notice, &turn.context, &turn.message]);
    texts.chain(calls).map(|text| text.len() + OVERHEAD_BYTES).sum()
}

/// Trims `turns`, whose last is the current one, if they pass `budget`. Says whether it changed anything.
///
/// Every change costs the provider's cache, so it makes room for many steps at once. Old results go first, then
/// whole turns from the oldest, then the instructions of skills; the newest results are only cut.
pub fn fit(prefix: &Prefix, turns: &mut [Turn], budget: usize) -> bool {
    let before = size(prefix, turns);
    let Some((current, earlier)) = turns.split_last_mut().filter(|_| before > budget) else { return false };
    let mut excess = before - budget * 2 / 3;
    let newest = current.steps.len().saturating_sub(1);

    let (older_steps, _) = current.steps.split_at_mut(newest);
    let steps = earlier.iter_mut().flat_map(|turn| &mut turn.steps).chain(older_steps);
    let results = steps.flat_map(|step| &mut step.calls).filter_map(|call| call.result.as_mut());
    clear(results.filter(|result| !result.activates), &mut excess);

    for turn in earlier.iter_mut().filter(|turn| !turn.left_out) {
        if excess > 0 {
            excess = excess.saturating_sub(turn_size(turn));
            turn.leave_out();
        }
    }

    let mut excess = excess.saturating_sub(budget / 3);
    let fresh = current.steps.last().map_or(0, |step| step.calls.len());
    let mut results: Vec<_> = current.results_mut().collect();
    let fresh = results.split_off(results.len().saturating_sub(fresh));
    clear(results.into_iter(), &mut excess);
    if excess > 0 && !fresh.is_empty() {
        let share = fresh.iter().map(|result| result.text.len()).sum::<usize>().saturating_sub(excess) / fresh.len();
        for result in fresh.into_iter().filter(|result| result.text.len() > share + CLEARED.len()) {
            result.text = excerpt::truncated(std::mem::take(&mut result.text), share.saturating_sub(CLEARED.len()));
        }
    }
    size(prefix, turns) < before
}

fn clear<'a>(results: impl Iterator<Item = &'a mut CallResult>, excess: &mut usize) {
    for result in results.filter(|result| result.text.len() > CLEARED.len()) {
        if *excess == 0 {
            return;
        }
        *excess = excess.saturating_sub(result.text.len() - CLEARED.len());
        result.replace(CLEARED);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::{Call, Step};

    fn turn(message_bytes: usize, steps: &[&[usize]]) -> Turn {
        let call =
            |bytes: &usize| Call { result: Some(CallResult::success("字".repeat(bytes / 3))), ..Call::default() };
        let steps = steps.iter().map(|results| Step { calls: results.iter().map(call).collect(), ..Step::default() });
        Turn { steps: steps.collect(), ..Turn::new("m".repeat(message_bytes), String::new()) }
    }

    fn fitted(mut turns: Vec<Turn>) -> Vec<Turn> {
        assert!(fit(&Prefix::default(), &mut turns, 9000));
        assert!(size(&Prefix::default(), &turns) <= 9000);
        assert!(!fit(&Prefix::default(), &mut turns, 9000));
        turns
    }

    fn cleared(turn: &Turn) -> Vec<bool> {
        turn.calls().map(|call| call.outcome().0 == CLEARED).collect()
    }

    #[test]
    fn old_results_go_before_instructions_and_turns() {
        let mut turns = vec![turn(10, &[&[1500], &[6000]]), turn(10, &[&[3000]])];
        turns[0].results_mut().next().unwrap().activates = true;
        let turns = fitted(turns);
        assert_eq!((cleared(&turns[0]), cleared(&turns[1])), (vec![false, true], vec![false]));
    }

    #[test]
    fn the_oldest_turns_go_next() {
        let turns = fitted(vec![turn(2500, &[]); 4]);
        assert_eq!(turns.iter().map(|turn| turn.left_out).collect::<Vec<_>>(), [true, true, false, false]);
    }

    #[test]
    fn the_newest_results_are_cut_but_stay() {
        let turns = fitted(vec![turn(10, &[&[6000], &[6000, 6000, 30]])]);
        assert_eq!(cleared(&turns[0]), [true, false, false, false]);
    }
}
