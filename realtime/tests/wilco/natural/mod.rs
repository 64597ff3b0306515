//! Natural turns, with the real model for understanding and no dialog model.

mod stage;

use std::fs;

use self::stage::{Stage, talks};
use crate::support::{Wilco, eventually, in_repository};

/// `WILCO_TURNS` names another file to play instead.
async fn score(file: &str) -> [usize; 3] {
    let path =
        std::env::var_os("WILCO_TURNS").map_or(in_repository("realtime/tests/wilco/natural").join(file), Into::into);
    let stage = Stage::set(Wilco::with_models(&Stage::agents()).await).await;
    eventually("the model", async || (stage.wilco.get("/readyz").await["voice_ready"] == true).then_some(())).await;
    let counts = stage.score(&talks(&fs::read_to_string(path).unwrap())).await;
    println!("right, missed and wrong: {counts:?}");
    counts
}

#[tokio::test]
async fn each_kind_of_turn_does_what_was_meant_with_speech() {
    let [right, missed, wrong] = score("kinds.txt").await;
    assert!(right > 0 && (missed, wrong) == (0, 0));
}

/// Processors round differently, so the network that is taught here may differ in a few turns from the one that was measured.
#[tokio::test]
async fn nine_in_ten_held_out_talks_are_right_with_speech() {
    let [right, missed, wrong] = score("held_out.txt").await;
    assert!(right + missed + wrong == 200 && right >= 180 && wrong <= 2);
}
