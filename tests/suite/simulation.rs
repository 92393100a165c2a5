//! What particles do, by the same cases on both back ends.

mod births;
mod children;
mod instances;
mod motion;
mod rewrites;
