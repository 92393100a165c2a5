// What one dispatch or draw is asked to do. Each particle has a lane, and each instance a job.

struct Call {
    // Where the jobs start in the table, and how many there are.
    jobs: u32,
    job_count: u32,
    lanes: u32,
    // Where its own words start in the scratch buffer, the feed or the rasterizer's lists.
    scratch: u32,
    // What these mean is up to the shader.
    extra: vec4u,
    // The numbers of the effect's text.
    tunables: array<vec4u, 512>,
}
