//! Mandarin in the symbols that Kokoro was trained on: IPA, with an arrow after each vowel for its tone.

use std::{collections::HashMap, sync::LazyLock};

use chinese_number::{ChineseCase, ChineseCountMethod, ChineseVariant, NumberToChinese};
use icu_segmenter::WordSegmenter;
use pinyin::ToPinyin;
use regex::{Captures, Regex};
use serde::Deserialize;
use wilco_redact::is_han;

const TONES: [&str; 4] = ["→", "↗", "↓", "↘"];
const NUMERALS: &str = "零一二三四五六七八九十百千两";
const LONGEST_READING: usize = 4;
/// A longer run of digits is a code, and is read one by one.
const LONGEST_NUMBER: usize = 9;

#[derive(Deserialize)]
struct Words {
    counted: String,
    readings: HashMap<String, String>,
    initials: HashMap<String, String>,
    finals: HashMap<String, String>,
    marks: HashMap<char, String>,
}

static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../words/zh.toml")).expect("the built-in word file is valid"));

/// `english` gives the phonemes of a stretch in Latin letters.
pub fn phonemes<E>(text: &str, english: impl Fn(&str) -> Result<String, E>) -> Result<String, E> {
    static STRETCHES: LazyLock<Regex> =
        LazyLock::new(|| crate::pattern(r"\p{Han}+|\p{Latin}(?:[\p{Latin}0-9 '._/+#-]*[\p{Latin}0-9+#])?|."));
    let mut phonemes = Vec::new();
    for stretch in STRETCHES.find_iter(&in_words(text)).map(|found| found.as_str()) {
        match stretch.chars().next().unwrap_or_default() {
            first if is_han(first) => phonemes.push(of_characters(stretch)),
            first if first.is_alphabetic() => phonemes.push(english(stretch)?),
            mark => phonemes.last_mut().into_iter().for_each(|last| last.extend(WORDS.marks.get(&mark).cloned())),
        }
    }
    Ok(phonemes.join(" "))
}

fn one_by_one(digits: &str) -> String {
    digits.chars().filter_map(|digit| NUMERALS.chars().nth(digit.to_digit(10)? as usize)).collect()
}

fn number(written: &str) -> String {
    let (mut parts, count) = (written.split('.').map(|part| part.replace(',', "")), written.matches('.').count());
    let whole = |digits: String| {
        let value = digits.parse::<u64>().ok().filter(|_| digits.len() <= LONGEST_NUMBER && !digits.starts_with('0'));
        let words =
            |value: u64| value.to_chinese(ChineseVariant::Simple, ChineseCase::Lower, ChineseCountMethod::TenThousand);
        value.and_then(|value| words(value).ok()).unwrap_or_else(|| one_by_one(&digits))
    };
    // With two dots it is a version, each of whose parts is a number.
    let first = parts.next().map(whole);
    let rest = parts.map(|part| if count == 1 { one_by_one(&part) } else { whole(part) });
    first.into_iter().chain(rest).collect::<Vec<_>>().join("点")
}

/// Writes out the numbers that are no part of a name in Latin letters.
fn in_words(text: &str) -> String {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
        let rules = [
            r"(?<name>\p{Latin}[\p{Latin}0-9._-]*)",
            r"(?<year>\d{4})(?:[-/](?<month>\d\d?)[-/](?<day>\d\d?)| ?年)",
            r"(?<above>\d+)/(?<below>\d+)",
            r"(?<hour>\d{1,2})[:：](?<minute>\d\d)",
            r"(?<dash>[-~–]) *",
            r"(?<money>[$¥￥])?(?<amount>\d+(?:,\d{3})*(?:\.\d+)*) ?(?<scale>[万亿]*)(?<after>[%％]|美元|\p{Han})?",
        ];
        crate::pattern(&rules.join("|").replace(r"\d", "[0-9]"))
    });
    let write = |found: &Captures<'_>| {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let plain = |name| number(&part(name).parse::<u8>().unwrap_or_default().to_string());
        if !part("month").is_empty() {
            return format!("{}年{}月{}日", one_by_one(part("year")), plain("month"), plain("day"));
        } else if !part("year").is_empty() {
            return one_by_one(part("year")) + "年";
        } else if !part("hour").is_empty() {
            let minutes = if part("minute") == "00" { String::new() } else { number(part("minute")) + "分" };
            return format!("{}点{minutes}", if plain("hour") == "二" { "两".into() } else { plain("hour") });
        } else if !part("name").is_empty() {
            return part("name").to_owned();
        }
        let (before, rest) = (text[..found.get_match().start()].trim_end(), &text[found.get_match().end()..]);
        if !part("below").is_empty() {
            return format!("{}分之{}", number(part("below")), number(part("above")));
        } else if !part("dash").is_empty() {
            let mut earlier = before.chars().rev().skip_while(|c| "%％点号日月".contains(*c));
            return match rest.starts_with(|c: char| c.is_ascii_digit()) {
                true if earlier.next().is_some_and(|c| c.is_ascii_digit()) => "到",
                true if found.get_match().as_str() == "-" => "负",
                _ => " ",
            }
            .to_owned();
        }
        let (scale, after) = (part("scale"), part("after"));
        let is_counted = !scale.is_empty() || (!after.is_empty() && WORDS.counted.contains(after));
        let amount = if part("amount") == "2" && is_counted && !before.ends_with('第') {
            "两".into()
        } else {
            number(part("amount"))
        } + scale;
        match (part("money"), after) {
            (_, "%" | "％") => format!("百分之{amount}"),
            ("", _) | (_, "元" | "美元") => format!("{amount}{after}"),
            ("$", _) => format!("{amount}美元{after}"),
            _ => format!("{amount}元{after}"),
        }
    };
    NUMBERS.replace_all(text, write).into_owned()
}

/// For each word, a syllable such as "hang2" for each character. A listed reading counts if it cuts no two words.
fn syllables(text: &str) -> Vec<Vec<&'static str>> {
    let edges = WordSegmenter::new_dictionary(Default::default()).segment_str(text);
    let (edges, characters) =
        (Vec::from_iter(edges.map(|edge| text[..edge].chars().count())), Vec::from_iter(text.chars()));
    let mut syllables = Vec::new();
    while let Some(&character) = characters.get(syllables.len()) {
        let at = syllables.len();
        let fits = |end: &usize| {
            [at, *end].iter().all(|it| edges.contains(it)) || !edges.iter().any(|edge| (at + 1..*end).contains(edge))
        };
        let listed = |end| WORDS.readings.get(&String::from_iter(characters.get(at..end)?));
        let counts_lines = character == '行' && characters[..at].last().is_some_and(|last| NUMERALS.contains(*last));
        match (at + 1..=at + LONGEST_READING).rev().filter(fits).find_map(listed) {
            Some(reading) => syllables.extend(reading.split(' ')),
            None if counts_lines => syllables.push("hang2"),
            None => syllables.push(character.to_pinyin().map_or("", |pinyin| pinyin.with_tone_num_end())),
        }
    }
    edges.windows(2).map(|word| syllables[word[0]..word[1]].to_vec()).collect()
}

/// The voice takes a space for the end of a word.
fn of_characters(text: &str) -> String {
    syllables(text).into_iter().map(|word| word.into_iter().map(sound).collect()).collect::<Vec<String>>().join(" ")
}

fn sound(syllable: &str) -> String {
    let plain = syllable.trim_end_matches(|c: char| c.is_ascii_digit());
    let tone = syllable[plain.len()..].parse::<usize>().ok().and_then(|tone| TONES.get(tone.checked_sub(1)?));
    let initial = [2, 1].into_iter().find_map(|length| WORDS.initials.get_key_value(plain.get(..length)?));
    let (initial, consonant) = initial.map_or(("", ""), |(initial, consonant)| (initial, consonant));
    // Pinyin spells some finals by the initial before them.
    let rest = match (initial, &plain[initial.len()..]) {
        ("z" | "c" | "s" | "zh" | "ch" | "sh" | "r", "i") => "-i".to_owned(),
        ("j" | "q" | "x", rest) if rest.starts_with('u') => rest.replacen('u', "ü", 1),
        (_, rest) => rest.replace('v', "ü"),
    };
    let vowels = WORDS.finals.get(&rest).map_or("", String::as_str);
    format!("{consonant}{}", vowels.replace('0', tone.unwrap_or(&"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_said_as_their_values() {
        for (written, said) in [
            ("有 12 个任务，2 个在等你，第2个失败了", "有 十二个任务，两个在等你，第二个失败了"),
            ("2027年1月2日 14:05", "二零二七年一月二日 十四点零五分"),
            ("2027-03-09 的 2:00", "二零二七年三月九日 的 两点"),
            ("快了 87.5%，花了 $1,050.25", "快了 百分之八十七点五，花了 一千零五十点二五美元"),
            ("9点-11点，10%-20%，3/5", "九点到十一点，百分之十到百分之二十，五分之三"),
            ("2027/3/9 花了 $2万和 ¥100元", "二零二七年三月九日 花了 两万美元和 一百元"),
            ("气温-5度，版本 3.10.1 和 utf8", "气温负五度，版本 三点十点一和 utf8"),
        ] {
            assert_eq!(in_words(written), said);
        }
    }

    #[test]
    fn a_word_decides_how_its_characters_are_read() {
        for (text, read) in [
            ("银行重新运行", "yin2 hang2 chong2 xin1 yun4 xing2"),
            ("项目的检查", "xiang4 mu4 de jian3 cha2"),
            ("生成分支", "sheng1 cheng2 fen1 zhi1"),
            ("新增十二行", "xin1 zeng1 shi2 er4 hang2"),
            ("我得到了", "wo3 de2 dao4 le"),
        ] {
            assert_eq!(syllables(text).concat().join(" "), read);
        }
        for (word, reading) in &WORDS.readings {
            assert_eq!(word.chars().count(), reading.split(' ').count(), "{word}");
            assert!(word.chars().count() <= LONGEST_READING, "{word}");
        }
    }

    #[test]
    fn every_common_character_has_a_vowel() {
        let listed = WORDS.readings.values().flat_map(|reading| reading.split(' '));
        let all = ('\u{4e00}'..='\u{9fa5}').filter_map(|c| c.to_pinyin()).map(|pinyin| pinyin.with_tone_num_end());
        let mut mute =
            Vec::from_iter(all.chain(listed).filter(|it| !sound(it).contains(|c| "aeiouyɤəɛʊɔɨɚ".contains(c))));
        // Grunts, which are a consonant alone.
        mute.retain(|syllable| syllable.contains(['a', 'e', 'i', 'o', 'u', 'ü']));
        assert_eq!(mute, [""; 0]);
    }

    #[test]
    fn english_in_the_middle_is_said_as_english() {
        let said = phonemes("你好，去改 login page 吧。", |text| Ok::<_, ()>(format!("<{text}>")));
        assert_eq!(said.unwrap(), "ni↓xau↓, ʨʰy↘ kai↓ <login page> pa.");
    }
}
