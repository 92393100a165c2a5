// Reads particles where the kernels left them.

// #import draw/elements
// #import draw/gpu_bindings
// #provide draw/source

fn sorted_element(draw_index: u32) -> u32 {
    return pairs[draw_index].y;
}
