//! Seeded mutations of valid input, which reach further into a parser than noise does. Only tests use it.

use std::{
    fmt::Debug,
    panic::{AssertUnwindSafe, catch_unwind},
};

use fastrand::Rng;
use serde_json::{Value, json};

const AWKWARD: [&str; 28] = [
    "\0",
    "\n",
    "\r\n",
    "\t",
    " ",
    "\\",
    "\"",
    "'",
    "`",
    "$(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<<",
    "=",
    ":",
    "/",
    "..",
    "é",
    "İ",
    "ß",
    "茶",
    "😀",
    "\u{301}",
    "\u{feff}",
    "99999999999999999999",
];

pub struct Mutator(Rng);

/// The usual number of cases, times `WILCO_FUZZ_TIMES`. Each has its own seed.
pub fn cases(usual: u64) -> impl Iterator<Item = Mutator> {
    let times = std::env::var("WILCO_FUZZ_TIMES").ok().and_then(|times| times.parse().ok()).unwrap_or(1);
    (0..usual * times).map(|seed| Mutator(Rng::with_seed(seed)))
}

/// A panic names the input that caused it.
pub fn check<T: Debug>(usual: u64, mut make: impl FnMut(&mut Mutator) -> T, mut holds: impl FnMut(&T)) {
    for input in cases(usual).map(|mut mutator| make(&mut mutator)) {
        assert!(catch_unwind(AssertUnwindSafe(|| holds(&input))).is_ok(), "on {input:?}");
    }
}

impl Mutator {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit.max(1))
    }

    pub fn one_of<'a, T>(&mut self, all: &'a [T]) -> &'a T {
        &all[self.below(all.len())]
    }

    pub fn bytes(&mut self, samples: &[impl AsRef<[u8]>]) -> Vec<u8> {
        let mut bytes = self.one_of(samples).as_ref().to_vec();
        for _ in 0..=self.below(4) {
            let start = self.below(bytes.len() + 1);
            let end = bytes.len().min(start + self.below(6));
            let other = self.one_of(samples).as_ref();
            let replacement = match self.below(6) {
                0 => Vec::new(),
                1 => (start..end).map(|_| self.0.u8(..)).collect(),
                2 => vec![*self.one_of(&[0, 0x7f, 0xff]); end - start],
                3 => bytes[start..end].repeat(self.below(200)),
                4 => other[self.below(other.len())..].to_vec(),
                _ => self.one_of(&AWKWARD).as_bytes().to_vec(),
            };
            bytes.splice(start..end, replacement);
        }
        bytes
    }

    pub fn text(&mut self, samples: &[impl AsRef<[u8]>]) -> String {
        String::from_utf8_lossy(&self.bytes(samples)).into_owned()
    }

    /// The same shape, with a part or two of another value or type.
    pub fn json(&mut self, sample: &Value) -> Value {
        let mut value = sample.clone();
        (0..=self.below(2)).for_each(|_| self.spoil(&mut value));
        value
    }

    fn spoil(&mut self, value: &mut Value) {
        let (goes_deeper, at) = (self.below(10) > 0, self.below(usize::MAX));
        match value {
            Value::Object(members) if goes_deeper && !members.is_empty() => {
                let at = at % members.len();
                members.values_mut().nth(at).into_iter().for_each(|member| self.spoil(member));
            }
            Value::Array(items) if goes_deeper && !items.is_empty() => {
                let at = at % items.len();
                self.spoil(&mut items[at]);
            }
            Value::String(text) if at % 2 == 0 => *text = self.text(&[&*text]),
            Value::Number(_) if at % 4 > 0 => *value = self.number(),
            _ => {
                *value = self
                    .one_of(&[json!(null), json!(true), json!(""), json!([]), json!({}), json!([[null]]), json!(7)])
                    .clone()
            }
        }
    }

    fn number(&mut self) -> Value {
        let edges = [
            json!(0),
            json!(-1),
            json!(u32::MAX),
            json!(i64::MAX),
            json!(i64::MIN),
            json!(u64::MAX),
            json!(1e308),
            json!(0.5),
        ];
        if self.0.bool() { self.one_of(&edges).clone() } else { self.below(20).into() }
    }
}
