//! Between the marks of a text and a tag for each of its tokens.

use crate::{Mark, encoder::MOST_TOKENS, vocabulary::Token};

pub const TAGS: usize = 4;
const OUTSIDE: usize = 0;
const BEGINS: usize = 1;
const GOES_ON: usize = 2;
const NAME: usize = 3;
/// What it costs to open a mark, in log probability, so that one doubtful token does not make one.
const OPENING: f32 = 1.5;

pub fn tags(tokens: &[Token], marks: &[Mark]) -> Vec<usize> {
    let mut before = None;
    let tag = |Token { place, .. }: &Token| {
        let mark = marks.iter().find(|mark| mark.words.contains(&place.start));
        match (std::mem::replace(&mut before, mark), mark) {
            (_, None) => OUTSIDE,
            (_, Some(mark)) if mark.is_a_name => NAME,
            (before, mark) if before == mark => GOES_ON,
            _ => BEGINS,
        }
    };
    tokens.iter().map(tag).collect()
}

/// Whether a mark could begin or end at that byte: never within a word such as `main.rs`.
fn is_between_words(text: &str, at: usize) -> bool {
    let is_apart = |character: char| character.is_whitespace() || !character.is_ascii();
    let word_after = text[at..].split(is_apart).next().unwrap_or_default();
    text[..at].chars().next_back().is_none_or(is_apart) || word_after.chars().all(|it| ",.;:!?".contains(it))
}

/// The likeliest marks, for each token's log probabilities.
pub fn marks(text: &str, tokens: &[Token], scores: &[[f32; TAGS]]) -> Vec<Mark> {
    let (mut best, mut steps) = ([0.0, f32::MIN, f32::MIN, f32::MIN], Vec::new());
    for (index, (token, scores)) in tokens.iter().zip(scores).enumerate() {
        let follows_a_space = index > 0 && tokens[index - 1].place.is_empty();
        let may_change = !follows_a_space && is_between_words(text, token.place.start);
        let cost = |from: usize, to: usize| match (from, to) {
            (BEGINS | GOES_ON, GOES_ON) | (OUTSIDE, OUTSIDE) | (NAME, NAME) => 0.0,
            (_, OUTSIDE) if may_change => 0.0,
            (_, BEGINS | NAME) if may_change => OPENING,
            _ => f32::INFINITY,
        };
        let way_to = |to: usize| {
            (0..TAGS)
                .map(|from| (best[from] - cost(from, to) + scores[to], from))
                .fold((f32::MIN, OUTSIDE), |a, b| if b.0 > a.0 { b } else { a })
        };
        let ways: [_; TAGS] = std::array::from_fn(way_to);
        best = ways.map(|(score, _)| score);
        steps.push(ways.map(|(_, from)| from));
    }
    let last = (0..TAGS).max_by(|a, b| best[*a].total_cmp(&best[*b])).unwrap_or_default();
    let backwards = Vec::from_iter(steps.iter().rev().scan(last, |tag, from| Some(std::mem::replace(tag, from[*tag]))));
    let (mut marks, mut before) = (Vec::<Mark>::new(), OUTSIDE);
    for (Token { place, .. }, tag) in tokens.iter().zip(backwards.into_iter().rev()) {
        match (marks.last_mut(), tag) {
            (_, OUTSIDE) => {}
            (Some(open), _) if tag == GOES_ON || (before, tag) == (NAME, NAME) => open.words.end = place.end,
            _ => marks.push(Mark { words: place.clone(), is_a_name: tag == NAME }),
        }
        before = tag;
    }
    // What was not read belongs to the new content that leads up to it.
    if let Some(open) = marks.last_mut().filter(|mark| tokens.len() == MOST_TOKENS && !mark.is_a_name) {
        open.words.end = text.len();
    }
    marks.retain(|mark| text[mark.words.clone()].contains(char::is_alphanumeric));
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_come_back_from_their_tags_and_never_cut_a_word() {
        let text = "move tea to main.rs, ok";
        let tokens = [0..4, 5..8, 9..11, 12..16, 16..17, 17..19, 19..20, 21..23].map(|place| Token { id: 0, place });
        let given = [Mark { words: 5..8, is_a_name: true }, Mark { words: 12..19, is_a_name: false }];
        let sure_of = |tag: usize| std::array::from_fn(|other| if other == tag { 0.0 } else { -5.0 });
        let mut scores = Vec::from_iter(tags(&tokens, &given).into_iter().map(sure_of));
        assert_eq!(marks(text, &tokens, &scores), given);
        scores[5] = sure_of(OUTSIDE);
        assert_eq!(marks(text, &tokens, &scores), given);
    }
}
