//! The `mizzle` command.

fn main() {}
