//! Writes random, well-typed effects with children and draws.
//!
//! Branches turn only on whole numbers, random rolls and times between two steps, and the rest is
//! continuous, so rounding alone cannot send two runs apart.

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}

/// How many programs to generate: `MIZZLE_PROGRAMS`, if that is set.
pub fn programs(usual: usize) -> usize {
    std::env::var("MIZZLE_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}

/// Each symbol, how many of its rules cannot lead back to it (0 for all), and its rules.
#[rustfmt::skip]
const GRAMMAR: &[(char, usize, &[&str])] = &[
    // Numbers.
    ('N', 2, &[
        "$n", "$n", "($N + $N)", "($N - $N)", "($N * sin($N))", "cos($N)", "(-$N)", "abs($N)",
        "min($N, $N)", "max($N, $N)", "clamp($N, -1, 1)", "smoothstep(-2, 2, $N)", "length($V)",
        "$V.y", "dot($V, (0.3, -0.5, 0.2))", "(if $B { $N } else { $N })", "shape($N, by: $N)",
        "curve($N, -1: 1, 0.5: sin($N), 2: 0)", "($N / (2 + abs($N)))", "pick($N, $N)",
        "$m",
    ]),
    ('m', 0, &[
        "sqrt(1 + abs($n))", "log(2 + sin($n))", "exp(cos($n))", "atan2($n, 2 + cos($n))",
        "pow(1 + saturate($n), 1.5)", "noise($v.xy)", "floor(index / 3)", "round(nth * 0.37 + 0.004)",
        "gradient(sphere($v + 9, 1)).x",
    ]),
    // Vectors.
    ('V', 2, &[
        "$v", "$v", "($N, $N, $N)", "($V + $V)", "($V * cos($N))", "$V.zxy", "($V.xz, $N)",
        "cross($V, (0.2, 0.5, -0.4))", "rotate($V, $N * 0.3)", "mix($V, $V, saturate($N))",
        "(if $B { $V } else { $V })", "max($V, $N)", "normalize(abs($V) + 1)",
    ]),
    // Conditions.
    ('B', 2, &["$b", "$b", "($B && $B)", "($B || $B)", "!$B"]),
    ('b', 0, &[
        "(index % 3 == 1)", "(nth < 2)", "chance(0.4)", "(own > 0.5)", "(age > 0.0913)",
        "(time > 0.1431)", "(p > 0.5)", "marked", "(since_stop > 0.02)", "true",
    ]),
    ('n', 0, &[
        "0", "1", "0.37", "(-1.7)", "p", "shared", "own", "heat", "size", "alpha", "age", "t",
        "time", "rand()", "(index % 5)", "hash(nth)",
    ]),
    ('v', 0, &[
        "(0, 1, 0)", "#f80", "w", "goal", "color", "position", "(velocity * 0.3)", "on_sphere()",
        "in_box((1, 2, 1))", "to_local(w)", "instance.position",
    ]),
    // Statements of `born`.
    ('S', 5, &[
        "position = $V", "velocity = $V", "$x = $N", "$y = $V", "marked = $B", "velocity.xz += $V.yx",
        "if $B { $S } else { $S }", "if $B { $S; $S } else if $B { $S }", "$S; $S",
        "for i in 0..2 { $S; heat += i * 0.1 }", "if $B { let k = $N; $S; size += k }",
    ]),
    // Statements of `update`, which change little in one step, or errors would grow.
    ('U', 6, &[
        "$F", "$x += $N * dt", "$y += $V * dt", "accelerate($V)", "push($V)", "drag(abs($N))",
        "if $B { $U } else { $U }", "if $B { $U; $U }", "for i in 1..3 { $U; heat -= i * dt }",
        "if $B && chance(0.05) { die() }", "marked = $B", "position += $V * dt", "$x = own + t * p",
    ]),
    // Forces with a closed form.
    ('F', 0, &[
        "gravity(7)", "drag(1.5)", "drag(30)", "accelerate((2, 0, -1))", "velocity.xz *= 0.97",
        "velocity = (velocity + 0.1) / 1.02", "gravity(own)", "drag(1 + own)", "accelerate(w)",
    ]),
    ('x', 0, &["size", "alpha", "angle", "heat", "color.g", "goal.z"]),
    ('y', 0, &["color", "goal"]),
    // Lives and amounts, which never end at the very moment of a step.
    ('L', 0, &[
        "life = 0.1071", "life = 0.0537 + pick(0, 0.1, 0.2)", "life = 3", "life = 0.1071 + (nth % 2) * 0.1",
        "life = 0.2071; age = pick(0, 0.1)", "life = if p > 0.5 { 0.1571 } else { 0.0571 }",
    ]),
    ('A', 0, &[
        "burst = 5", "burst = 19", "burst = 2; every = 0.11", "rate = 40", "count = 6",
        "burst = 3 + p * 4", "rate = 30 + p * 50", "count = 2 + p * 8", "per_meter = 4; capacity = 9",
    ]),
    ('O', 0, &[
        "", "", "", "space = local", "delay = 0.043", "duration = 0.127", "prewarm = 0.21",
    ]),
    ('E', 0, &["emit(#)", "emit(#, 2)", "emit(#, 0.5)", "if $b { emit(#, nth % 3) }"]),
    ('I', 0, &[
        "velocity = parent.velocity", "color = parent.color", "heat = parent.heat + parent.age",
        "goal = parent.goal; marked = parent.marked", "size = parent.index % 4",
    ]),
    // Draws, and what they may hold.
    ('D', 0, &[
        "", "draw sprite { $d; $s; $c }", "draw sprite { $d; face = $V; place { position += (corner, $N) } }",
        "draw streak { $d; $s; stretch = $N }", "draw ring { $d; $s; thickness = $N; $c }",
        "draw trail { $d; size *= along; history = 0.1; $c }", "draw ribbon { $d; $s; strand = nth % 2 }",
        "draw mesh { $d; rotation = $V; $c }", "draw points { $d; blend = add; blur = $N }", "draw points { $d }",
    ]),
    ('d', 0, &["size = $N", "color = $V; alpha = $N", "position += $V * pixel", "visible = $B", "glow = $V"]),
    ('s', 0, &["blend = over", "blend = translucent", "soft = 0.5", "lit = true", "resolution = 0.5"]),
    ('c', 0, &["", "shade { color = normal; alpha = uv.x; color = $V; alpha = $N }"]),
];

const TOP: &str =
    "param p = 0.3 in 0..1\nparam w = (1, 0, -1)\nparam never = 0\nparam flood = 1\nlet shared = rand()
fn shape(x, by = 1) { for i in 0..2 { x = x * 0.5 + sin(by + i) * 0.3 }; x }
fn push(a) { if marked { velocity += a * dt } else { goal -= a * dt } }\n";
const OWN: &str = "attr heat = 0.5; attr goal = (0, 1, 0); attr marked = false; let own = rand()";

/// The compiler cannot know that this does nothing, so it has to store every attribute.
const STORE_ALL: &str = "if never > 0 { position = 0; velocity = 0; size = 0; color = 0; alpha = 0
    angle = 0; heat = 0; goal = 0; marked = true }";
const STORE_ALL_HERE: &str = "/**/";

/// The effect that has this seed.
pub fn effect(seed: u64) -> String {
    Writer(Dice(seed)).effect()
}

/// A stream in closed form. It is a large one unless `flood` is set to 0.
pub fn torrent(seed: u64) -> String {
    let body = "rate = 30 + p * 50 + flood * 2e6; burst = 3; $O\nborn { $L; $S; $S }\nupdate { gravity(7); drag(1.5) }";
    Writer(Dice(seed)).lone(body)
}

/// A crowd of small additive quads, of which few are visible.
pub fn crowd(seed: u64) -> String {
    let shape = ["sprite { angle = $N", "sprite { face = $V", "streak { stretch = $N * 0.1"]
        [seed as usize % 3];
    let born = "born { $S; position = in_box(3); velocity += on_sphere(4) }";
    let draw = "$d; size = 0.02 + 0.3 * abs(sin($N)); visible = visible && index % 256 == 0; $c";
    Writer(Dice(seed)).lone(&format!("count = 66000\n{born}\ndraw {shape}; {draw} }}"))
}

/// The same effect, for which the compiler can take no shortcut in what it stores.
pub fn storing_everything(effect: &str) -> String {
    effect.replace(STORE_ALL_HERE, STORE_ALL)
}

struct Writer(Dice);

impl Writer {
    /// Replaces each `$` and symbol by one of the symbol's rules. At depth 0, a symbol that can
    /// lead back to itself takes one of the rules that do not.
    fn expand(&mut self, text: &str, depth: usize) -> String {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (_, ends, rules) = GRAMMAR.iter().find(|it| piece.starts_with(it.0)).unwrap();
            let rule =
                rules[self.0.below(if depth == 0 && *ends > 0 { *ends } else { rules.len() })];
            expanded += &(self.expand(rule, depth.saturating_sub(1)) + &piece[1..]);
        }
        expanded
    }

    fn lone(&mut self, body: &str) -> String {
        self.expand(&format!("{TOP}emitter e0 {{\n{OWN}\n{body}\n}}"), 3)
    }

    fn effect(&mut self) -> String {
        let emitters = 1 + self.0.below(3);
        let emitter = |nth| {
            let update = ["", "$F", "$F; $F; $F", "$U", "$U; $U; $U"][self.0.below(5)];
            let mut blocks = ["$L; $S; $S".to_owned(), update.into(), String::new()];
            let mut settings = "$A; $O";
            if nth > 0 {
                settings = ["capacity = 60", "capacity = 7", "capacity = 60; space = local"]
                    [self.0.below(3)];
                blocks[0] += "; $I";
            }
            if nth + 1 < emitters {
                let emit = self.expand("\n$E", 1).replace('#', &format!("e{}", nth + 1));
                blocks[self.0.below(3)] += &emit;
            }
            let [born, update, died] = blocks;
            let text = format!(
                "emitter e{nth} {{\n{OWN}\n{settings}\nborn {{ {born} }}\nupdate {{ {STORE_ALL_HERE}\n{update} }}\ndied {{ {died} }}\n$D\n}}\n"
            );
            self.expand(&text, 3)
        };
        TOP.to_owned() + &(0..emitters).map(emitter).collect::<String>()
    }
}
