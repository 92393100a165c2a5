//! What an emitter asks for, and how many slots it needs so that nothing is dropped.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::{Births, ENDLESS, EmitSite, Phase, UniformProgram};

/// An emitter's settings at one moment. Counts and times are never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amounts {
    pub burst: f64,
    /// 0 for a single burst.
    pub every: f64,
    pub rate: f64,
    pub per_meter: f64,
    pub count: f64,
    pub delay: f64,
    pub duration: f64,
    pub prewarm: f64,
    pub linger: f64,
    /// Infinite where none is set, like the duration and the longest life.
    pub capacity: f64,
    pub priority: f64,
    pub shortest_life: f64,
    pub longest_life: f64,
}

impl Amounts {
    /// The settings that give the first fields, in their order. The lives come after them.
    pub const SETTINGS: [&'static str; 11] = [
        "burst",
        "every",
        "rate",
        "per_meter",
        "count",
        "delay",
        "duration",
        "prewarm",
        "linger",
        "capacity",
        "priority",
    ];

    /// The time at which the emitter starts; negative if it is prewarmed.
    #[inline]
    pub fn start(&self) -> f64 {
        self.delay - self.prewarm
    }

    /// The time at which its births end, in an instance that is stopped at `stop`.
    #[inline]
    pub fn end(&self, stop: f64) -> f64 {
        let end = self.start() + self.duration;
        if end < stop { end } else { stop }
    }

    /// Reads the fields in the order that they are declared in.
    pub fn read(values: &mut impl Iterator<Item = f64>) -> Self {
        let mut signed = || values.next().unwrap_or_default();
        let size = |value: f64| if value >= ENDLESS { f64::INFINITY } else { value.max(0.0) };
        Self {
            burst: size(signed()).round(),
            every: size(signed()),
            rate: size(signed()),
            per_meter: size(signed()),
            count: size(signed()).round(),
            delay: size(signed()),
            duration: size(signed()),
            prewarm: size(signed()),
            linger: size(signed()),
            capacity: size(signed()).round(),
            priority: signed(),
            shortest_life: size(signed()),
            longest_life: size(signed()),
        }
    }
}

/// The settings that decide how many slots an emitter and its children need.
#[derive(Clone, Debug, PartialEq)]
pub struct Demand {
    pub births: Births,
    pub amounts: Amounts,
    /// Each `emit`, with the most children that it starts at once.
    pub sites: SmallVec<[(EmitSite, f64); 2]>,
}

impl Demand {
    /// From the outputs of an emitter's `amounts` program.
    pub fn read(births: Births, sites: &[EmitSite], mut values: impl Iterator<Item = f64>) -> Self {
        let amounts = Amounts::read(&mut values);
        let max_children =
            |children: f64| if children < ENDLESS { children.max(0.0) } else { f64::INFINITY };
        Self {
            births,
            amounts,
            sites: sites.iter().copied().zip(values.map(max_children)).collect(),
        }
    }

    /// In an instance with nothing set, at one metre a second.
    pub fn at_rest(births: Births, sites: &[EmitSite], amounts: &UniformProgram) -> Self {
        let mut demand = Self::read(births, sites, amounts.at_rest().into_iter());
        demand.amounts.rate += demand.amounts.per_meter;
        demand
    }

    /// The more demanding of each figure of the two.
    pub fn raised_to(&self, other: &Demand) -> Demand {
        let (own, new) = (self.amounts, other.amounts);
        let repeats_sooner = own.every > 0.0 && (new.every == 0.0 || own.every < new.every);
        let amounts = Amounts {
            burst: own.burst.max(new.burst),
            every: if repeats_sooner { own.every } else { new.every },
            rate: own.rate.max(new.rate),
            count: own.count.max(new.count),
            duration: own.duration.max(new.duration),
            shortest_life: own.shortest_life.min(new.shortest_life),
            longest_life: own.longest_life.max(new.longest_life),
            ..new
        };
        let sites = self.sites.iter().zip(&other.sites).map(|(own, new)| (own.0, own.1.max(new.1)));
        Demand { births: self.births, amounts, sites: sites.collect() }
    }

    /// The slots that each of an effect's emitters needs; infinite where nothing bounds them.
    /// Parents come before their children.
    pub fn capacities(demands: &[impl Borrow<Demand>], step: f64) -> SmallVec<[f64; 16]> {
        let mut capacities = SmallVec::new();
        let mut bounds = SmallVec::<[_; 16]>::from_elem(BirthBound::NONE, demands.len());
        for (index, Demand { births, amounts, sites }) in
            demands.iter().map(Borrow::borrow).enumerate()
        {
            // A particle holds its slot until the step after its last.
            let slot_seconds = amounts.longest_life + 2.0 * step;
            let bound = match births {
                Births::Emitted { .. } => bounds[index],
                Births::Scheduled => BirthBound::scheduled(amounts),
                Births::Standing { generation } => {
                    let turnover = amounts.count / amounts.shortest_life.max(step);
                    let per_second = if generation.is_some() { turnover } else { 0.0 };
                    BirthBound { at_once: amounts.count, per_second, total: f64::INFINITY }
                }
            };
            let capacity = match births {
                Births::Standing { .. } => amounts.count,
                _ => bound.within(slot_seconds).ceil(),
            }
            .min(amounts.capacity);
            capacities.push(capacity);
            for &(site, children) in sites {
                let parents = match site.phase {
                    // A first generation may start part-way, and so be replaced at once.
                    Phase::Born if matches!(births, Births::Standing { generation: Some(_) }) => {
                        BirthBound { at_once: 2.0 * bound.at_once, ..bound }
                    }
                    Phase::Born => bound,
                    Phase::Died if matches!(births, Births::Standing { .. }) => bound,
                    Phase::Died => BirthBound {
                        at_once: bound.within(slot_seconds - amounts.shortest_life),
                        ..bound
                    },
                    Phase::Update if site.conditional && capacity > 0.0 => BirthBound::ENDLESS,
                    Phase::Update => BirthBound {
                        at_once: capacity,
                        per_second: capacity / step,
                        total: product(bound.within(f64::INFINITY), slot_seconds / step),
                    },
                };
                bounds[site.child] = bounds[site.child].plus(parents.times(children));
            }
        }
        capacities
    }
}

/// The most seconds that a group's particles depend on: a life, its children's lives, and so on.
pub fn horizon(demands: &[impl Borrow<Demand>], roots: impl Iterator<Item = usize>) -> f64 {
    let mut horizons = SmallVec::<[f64; 16]>::from_elem(0.0, demands.len());
    for (index, Demand { births, amounts, sites }) in
        demands.iter().map(Borrow::borrow).enumerate().rev()
    {
        let children = sites.iter().map(|(site, _)| horizons[site.child]).fold(0.0, f64::max);
        let standing = matches!(births, Births::Standing { .. });
        horizons[index] = if standing { f64::INFINITY } else { amounts.longest_life + children };
    }
    roots.map(|root| horizons[root]).fold(0.0, f64::max)
}

/// A bound on births: in any `t` seconds at most `at_once + per_second * t`, and `total` ever.
#[derive(Clone, Copy)]
struct BirthBound {
    at_once: f64,
    per_second: f64,
    total: f64,
}

impl BirthBound {
    const NONE: Self = Self { at_once: 0.0, per_second: 0.0, total: 0.0 };
    const ENDLESS: Self = Self { at_once: f64::INFINITY, per_second: 0.0, total: f64::INFINITY };

    fn scheduled(amounts: &Amounts) -> Self {
        let repeats = if amounts.every > 0.0 { amounts.burst / amounts.every } else { 0.0 };
        let per_second = amounts.rate + repeats;
        let total = amounts.burst + product(per_second, amounts.duration);
        Self { at_once: amounts.burst, per_second, total }
    }

    fn within(self, seconds: f64) -> f64 {
        (self.at_once + product(self.per_second, seconds)).min(self.total)
    }

    fn plus(self, other: Self) -> Self {
        Self {
            at_once: self.at_once + other.at_once,
            per_second: self.per_second + other.per_second,
            total: self.total + other.total,
        }
    }

    /// The bound on children, if each birth has `children` of them. `emit(smoke, 0.25)` makes a child
    /// on one call in four, by chance, so a fraction gets a margin of a quarter plus 256. The real
    /// count exceeds that less than once in 10^15 times.
    fn times(self, children: f64) -> Self {
        let by_chance = children * 1.25;
        let (each, margin) =
            if by_chance < children.ceil() { (by_chance, 256.0) } else { (children.ceil(), 0.0) };
        Self {
            at_once: product(self.at_once, each) + margin,
            per_second: product(self.per_second, each),
            total: product(self.total, children.ceil()),
        }
    }
}

/// `a * b`, except that zero times infinity is zero.
fn product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}
