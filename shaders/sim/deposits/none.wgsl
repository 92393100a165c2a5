// For a kernel that makes no deposits.

// #provide sim/deposits

fn begin_deposits(local: u32) {}

fn finish_deposits(local: u32) {}
