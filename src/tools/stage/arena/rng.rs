//! A seeded random number generator, so that the city is the same on every machine.

pub struct Rng(pub u64);

impl Rng {
    /// A number in `low..high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        // Knuth's 64-bit congruential generator, whose top bits are the good ones.
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.range(0.0, 1.0) < probability
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.range(0.0, options.len() as f32) as usize % options.len()]
    }
}
