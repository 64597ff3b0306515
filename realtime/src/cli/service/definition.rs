//! The files that systemd and launchd read.

pub const LABEL: &str = "local.wilco";

pub struct Definition {
    pub argv: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Definition {
    pub fn systemd_unit(&self) -> String {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"));
        let command = Vec::from_iter(self.argv.iter().map(|word| quoted(word))).join(" ");
        let env: String = self
            .env
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
            .collect();
        format!(
            "[Unit]\nDescription=Wilco\nStartLimitIntervalSec=120\nStartLimitBurst=5\n\n\
             [Service]\n# The colon keeps dollar signs as they are.\nExecStart=:{command}\n{env}Restart=on-failure\nRestartSec=3\n\
             # Tasks' programs end with the daemon, and git is left to finish a merge.\nKillMode=process\n\n\
             [Install]\nWantedBy=default.target\n"
        )
    }

    pub fn launchd_plist(&self) -> String {
        let string = |text: &str| {
            format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
        };
        let argv: String = self.argv.iter().map(|word| format!("\n    {}", string(word))).collect();
        let env: String =
            self.env.iter().map(|(name, value)| format!("\n    <key>{name}</key>{}", string(value))).collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>{argv}
  </array>
  <key>EnvironmentVariables</key>
  <dict>{env}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        )
    }
}
