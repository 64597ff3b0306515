//! Notifications on this machine's desktop.

use super::notice::Notice;

pub fn is_present() -> bool {
    let in_runtime_folder = |folder| std::path::Path::new(&folder).join("bus").exists();
    cfg!(target_os = "macos")
        || std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some_and(|address| !address.is_empty())
        || std::env::var_os("XDG_RUNTIME_DIR").is_some_and(in_runtime_folder)
}

fn refused(cause: impl std::fmt::Display) -> String {
    format!("The desktop took no notification: {cause}. Allow them, or set callbacks.desktop = false in config.toml.")
}

/// A click opens the link.
#[cfg(target_os = "linux")]
pub async fn show(notice: &Notice) -> Result<(), String> {
    use notify_rust::{Notification, NotificationResponse};

    const CLICK_WAIT: std::time::Duration = std::time::Duration::from_secs(12 * 3600);

    // The body is markup to most notification servers.
    let body = format!("{}\n{}", notice.body, notice.link);
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\0', "");
    let mut notification = Notification::new();
    notification.appname("Wilco").summary(notice.title.as_str()).body(&body).action("default", "Open");
    let (shown, link) = (notification.show_async().await.map_err(refused)?, notice.link.clone());
    tokio::spawn(async move {
        let open_on_click = |response: &NotificationResponse| {
            if !matches!(response, NotificationResponse::Closed(_)) {
                let _ = open::that_detached(&link);
            }
        };
        tokio::time::timeout(CLICK_WAIT, shown.wait_for_action_async(open_on_click)).await
    });
    Ok(())
}

/// A bare binary has no bundle to notify from, so this borrows the script runner's. It cannot carry a link.
#[cfg(not(target_os = "linux"))]
pub async fn show(notice: &Notice) -> Result<(), String> {
    const SCRIPT: &str = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

    let mut command = tokio::process::Command::new("osascript");
    command.args(["-e", SCRIPT, "--", notice.title.as_str(), notice.body.as_str()]).kill_on_drop(true);
    let output = command.output().await.map_err(refused)?;
    if output.status.success() { Ok(()) } else { Err(refused(String::from_utf8_lossy(&output.stderr).trim())) }
}
