//! What crosses the call socket and the HTTP routes. The console's TypeScript is generated from these types.

mod bodies;
mod call;
mod pairing;
mod speech;

pub use self::{bodies::*, call::*, pairing::*, speech::*};
