//! `note` and `today`.

use anyhow::Result;
use wilco_daemon::ledger::{Today, TodayItem};

use super::{Context, client::Client};
use crate::wire::NewNote;

pub async fn note(context: &Context, text: String) -> Result<()> {
    let note: TodayItem = Client::connect(&context.home).await?.post(&["notes"], &NewNote { text }).await?;
    context.print(&note, "Noted.")
}

pub async fn today(context: &Context) -> Result<()> {
    let today: Today = Client::connect(&context.home).await?.get(&["today"]).await?;
    let zones = [
        ("Waiting for you", &today.orange),
        ("Yours to do", &today.blue),
        ("Under way", &today.green),
        ("Waiting on others", &today.gray),
    ];
    let line = |item: &TodayItem| match &item.detail {
        Some(detail) => format!("  {} ({detail})\n", item.title),
        None => format!("  {}\n", item.title),
    };
    let filled = zones.iter().filter(|(_, items)| !items.is_empty());
    let text: String =
        filled.map(|(zone, items)| format!("{zone}\n{}", items.iter().map(line).collect::<String>())).collect();
    context.print(&today, if text.is_empty() { "Nothing is on today." } else { &text })
}
