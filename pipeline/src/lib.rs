//! Sound in, sound out. The pipeline decides when a turn begins and ends, and which words were played.
//! It knows nothing of tasks, models that write text, or sockets.

pub mod audio;
pub mod files;
mod line;
mod text;
mod turns;

pub use line::{Line, LineOptions};
pub use text::vocabulary::words;
pub use turns::{Activity, Ending, Event, Finished, Mode, Output, Timeline};
pub use wilco_engines as engines;
