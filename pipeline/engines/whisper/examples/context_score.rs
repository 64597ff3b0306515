//! Scores each context by how far its words are from those of the full one, and times it with and without a draft.
//!
//! `cargo run --release --example context_score GGML_FILE CLIP.wav...`, with 16-bit mono clips at 16 kHz.

use std::{env, error::Error, time::Instant};

use wilco_whisper::{Context, Language, Model, Pass, Token};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let model = Model::load(arguments.next().ok_or("name a ggml file, then some clips")?.as_ref())?;
    let read =
        |path| hound::WavReader::open(path)?.into_samples::<i16>().map(|s| Ok(f32::from(s?) / 32768.0)).collect();
    let clips: Vec<Vec<f32>> = arguments.map(read).collect::<hound::Result<_>>()?;
    let mut full: Vec<Vec<String>> = Vec::new();
    for context in [Context::Full, Context::Wide, Context::Quick] {
        let (mut differences, mut milliseconds) = (0, [0.0; 2]);
        for (index, samples) in clips.iter().enumerate() {
            let mut timed = |which: usize, draft: &[Token]| {
                let (language, started) = (Some(Language::English), Instant::now());
                let pass = Pass { samples, language, prompt: "", chinese_prompt: "", draft, context, most_tokens: 100 };
                let heard = rayon::scope(|_| model.transcribe(&pass, &|| true));
                milliseconds[which] += 1000.0 * started.elapsed().as_secs_f64() / clips.len() as f64;
                heard.ok_or("the pass was stopped")
            };
            let heard = timed(0, &[])?;
            timed(1, &heard.tokens)?;
            let text = heard.text.to_lowercase();
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
            let words: Vec<String> = words.map(str::to_owned).collect();
            match full.get(index) {
                Some(reference) => differences += strsim::generic_levenshtein(reference, &words),
                None => full.push(words),
            }
        }
        let ([alone, drafted], words) = (milliseconds, full.iter().map(Vec::len).sum::<usize>());
        println!("{context:?}: {differences} of {words} words differ; {alone:.0} ms a clip, {drafted:.0} with a draft");
    }
    Ok(())
}
