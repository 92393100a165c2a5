// For a host that has no lighting of its own.

// #provide draw/host_light

fn host_light(position: vec3f, normal: vec3f, built_in: vec3f) -> vec3f {
    return built_in;
}
