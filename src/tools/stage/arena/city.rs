//! The city around the roof, in rings: signs on their tenements, towers, and a far skyline.

use glam::{Vec3, Vec3Swizzles};

use super::rng::Rng;
use super::shapes::{IRON, Shapes, Surface, Transform};
use super::{Building, sign};
use crate::Light;
use crate::stage::palette::{CYAN, GOLD, MINT, ORANGE, PINK, VIOLET};

/// Buildings start this far under the roof, where the haze has long since hidden them.
const DEPTH: f32 = 45.0;
const WALL: Vec3 = Vec3::new(0.04, 0.04, 0.055);
const NEON: [Vec3; 6] = [PINK, CYAN, GOLD, MINT, VIOLET, ORANGE];

#[derive(Clone, Copy)]
enum Mount {
    /// A billboard on stilts, on a low roof.
    Roof,
    /// A column of characters on the corner of a tenement.
    Corner,
}

/// Bearing, distance, mount, height of the lower edge, character size and count, and colours.
type Advert = (f32, f32, Mount, f32, f32, u8, [Vec3; 2]);

/// The signs, composed for the default camera. They hang low, since the game's camera looks down.
const ADVERTS: [Advert; 14] = [
    (-17.0, 18.0, Mount::Corner, 1.5, 1.15, 4, [CYAN, VIOLET]),
    (9.0, 19.5, Mount::Roof, 3.6, 1.5, 4, [PINK, GOLD]),
    (32.0, 17.5, Mount::Corner, 1.6, 1.1, 4, [GOLD, ORANGE]),
    (-43.0, 20.0, Mount::Roof, 4.6, 1.25, 3, [VIOLET, CYAN]),
    (58.0, 18.5, Mount::Corner, 0.8, 1.0, 3, [MINT, CYAN]),
    (-63.0, 17.0, Mount::Corner, 1.0, 1.1, 4, [ORANGE, PINK]),
    (84.0, 17.0, Mount::Roof, 2.4, 1.2, 3, [CYAN, PINK]),
    (-93.0, 17.0, Mount::Roof, 2.6, 1.2, 4, [PINK, VIOLET]),
    (112.0, 18.0, Mount::Corner, 1.0, 1.1, 4, [VIOLET, PINK]),
    (-119.0, 18.5, Mount::Corner, 1.2, 1.0, 4, [GOLD, MINT]),
    (142.0, 20.0, Mount::Roof, 3.6, 1.3, 3, [ORANGE, GOLD]),
    (-146.0, 19.5, Mount::Roof, 3.2, 1.2, 3, [MINT, CYAN]),
    (168.0, 17.5, Mount::Corner, 1.0, 1.1, 4, [PINK, CYAN]),
    (-170.0, 18.0, Mount::Roof, 2.2, 1.1, 3, [CYAN, GOLD]),
];

pub fn build() -> Vec<Building> {
    let mut rng = Rng(11);
    let mut buildings: Vec<_> = ADVERTS.iter().map(|advert| tenement(advert, &mut rng)).collect();
    let mut rng = Rng(3);
    // How many, how far out, how wide and how tall.
    let rings = [
        (18u8, [26.0, 30.0], [4.5, 6.5], [8.0, 19.0]),
        (24, [33.0, 38.0], [5.0, 7.5], [12.0, 38.0]),
        (44, [48.0, 60.0], [4.0, 7.0], [8.0, 32.0]),
        (60, [68.0, 84.0], [4.0, 8.0], [10.0, 36.0]),
    ];
    for (count, [near, far], [thin, wide], [low, high]) in rings {
        for index in 0..count {
            let bearing =
                (f32::from(index) + rng.range(0.25, 0.75)) * 360.0 / f32::from(count) - 180.0;
            let distance = rng.range(near, far);
            let (width, height) = (rng.range(thin, wide), rng.range(low, high));
            // A valley behind the ring lets the sky and the far skyline show.
            let valley = (bearing.abs() / 45.0).clamp(0.0, 1.0);
            if distance > 40.0 || valley > 0.4 {
                let height = (height * (0.55 + 0.45 * valley)).max(8.0);
                let transform = Transform::around(bearing, distance).turned(rng.range(-35.0, 35.0));
                buildings.push(tower(transform, width, height, &mut rng));
            }
        }
    }
    buildings
}

/// A light in front of each sign. The signs in the default view come first.
pub fn sign_lights() -> impl Iterator<Item = Light> {
    ADVERTS.iter().map(|&(bearing, distance, _, y, size, _, [color, _])| Light {
        position: Transform::around(bearing, distance).at(0.0, y + size * 1.5, 4.5),
        // A larger radius would mix neighbouring lights to white. Squaring the colour makes up for
        // the saturation that tone mapping removes.
        radius: 8.0,
        color: color * color * 13.0,
    })
}

/// A building from the street up to `top`, lit by a lamp of this colour.
fn walls_and_cornice(
    shapes: &mut Shapes,
    transform: Transform,
    [width, top, depth]: [f32; 3],
    (surface, storey): (Surface, f32),
    (lamp, radius, color): (Vec3, f32, Vec3),
    rng: &mut Rng,
) {
    let walls =
        shapes.block(transform.moved(0.0, -DEPTH, 0.0), [width, top + DEPTH, depth], surface, WALL);
    walls.lit_by(lamp, radius, color);
    (walls.storey, walls.seed) = (storey, rng.range(0.0, 1000.0));
    let cornice = [width + 0.25, 0.2, depth + 0.25];
    shapes
        .block(transform.moved(0.0, top, 0.0), cornice, Surface::Concrete, WALL)
        .lit_by(lamp, radius, color);
}

fn tenement(advert: &Advert, rng: &mut Rng) -> Building {
    let &(bearing, distance, mount, y, size, length, colors) = advert;
    let mut shapes = Shapes::default();
    let transform = Transform::around(bearing, distance);
    // Signs near the default view turn a little towards the camera.
    let transform = transform.turned(if bearing.abs() < 70.0 { bearing * 0.45 } else { 0.0 });
    let style = (Surface::Flats, 0.85);
    match mount {
        Mount::Roof => {
            let board = sign::build(
                &mut shapes,
                transform.moved(0.0, y, 0.0),
                size,
                [length, 1],
                colors,
                rng,
            );
            let roof = y - 2.6;
            let stilts = [-0.45, -0.15, 0.15, 0.45].map(|share| share * board.x);
            for x in stilts {
                shapes.line(&[roof, y].map(|y| transform.at(x, y, -0.1)), 0.045, IRON);
            }
            for pair in stilts.windows(2) {
                for [low, high] in [[pair[0], pair[1]], [pair[1], pair[0]]] {
                    shapes.line(
                        &[transform.at(low, roof, -0.1), transform.at(high, y, -0.1)],
                        0.02,
                        IRON,
                    );
                }
            }
            let lamp = (transform.at(0.0, y, 2.5), 8.0, colors[0] * 3.5);
            walls_and_cornice(
                &mut shapes,
                transform.moved(0.0, 0.0, -1.3),
                [board.x, roof, 4.0],
                style,
                lamp,
                rng,
            );
        }
        Mount::Corner => {
            let board = sign::build(
                &mut shapes,
                transform.moved(0.0, y, 0.0),
                size,
                [1, length],
                colors,
                rng,
            );
            let outwards = bearing.signum();
            let lamp = (transform.at(0.0, y + board.y / 2.0, 1.0), 7.0, colors[0] * 3.0);
            let walls = [3.8, y + board.y + rng.range(0.3, 2.0), 3.8];
            let plot = transform.moved(outwards * 1.7, 0.0, -2.6);
            walls_and_cornice(&mut shapes, plot, walls, style, lamp, rng);
            clutter(&mut shapes, plot.moved(0.0, walls[1], 0.0), walls[0], rng);
        }
    }
    Building { center: transform.origin.xz(), radius: 3.5, shapes }
}

fn tower(transform: Transform, width: f32, height: f32, rng: &mut Rng) -> Building {
    let mut shapes = Shapes::default();
    let accent = rng.pick(&[PINK, CYAN, CYAN, VIOLET, PINK, ORANGE]);
    let style = (rng.pick(&[Surface::Flats, Surface::Offices]), rng.range(0.55, 0.75));
    let lamp = (transform.at(0.0, -3.0, width), 17.0, accent * 1.2);
    let shoulder = height * rng.pick(&[0.7, 0.85, 1.0]);
    walls_and_cornice(&mut shapes, transform, [width, shoulder, width], style, lamp, rng);
    let top_width = if shoulder < height { width * 0.66 } else { width };
    if shoulder < height {
        walls_and_cornice(&mut shapes, transform, [top_width, height, top_width], style, lamp, rng);
    }
    clutter(&mut shapes, transform.moved(0.0, height, 0.0), top_width, rng);

    let half = width / 2.0 + 0.2;
    match rng.pick(&[0, 1, 2, 2, 3, 3]) {
        0 => {
            let corners = [[-half, -half], [half, -half], [half, half], [-half, half]];
            shapes.outline(corners.map(|[x, z]| transform.at(x, shoulder, z)), 0.05, accent * 2.2);
        }
        1 => {
            for x in [-half, half] {
                shapes.line(&[0.0, shoulder].map(|y| transform.at(x, y, half)), 0.04, accent * 0.8);
            }
        }
        2 => {
            let wall = transform.moved(
                rng.pick(&[-0.3, 0.3]) * width,
                rng.range(0.1, 0.5) * shoulder,
                half,
            );
            let colors = [rng.pick(&NEON) * 0.6, accent * 0.5];
            sign::build(&mut shapes, wall, 0.85, [1, 4], colors, rng);
        }
        _ => {}
    }
    Building { center: transform.origin.xz(), radius: width * 0.7, shapes }
}

/// A machine room and an aerial with a warning light, to break a roof's straight edge.
fn clutter(shapes: &mut Shapes, roof: Transform, width: f32, rng: &mut Rng) {
    let machine_room = roof.moved(rng.range(-0.2, 0.2) * width, 0.0, 0.0);
    let height = rng.range(0.7, 1.5);
    shapes.block(machine_room, [width * 0.45, height, width * 0.5], Surface::Concrete, WALL);
    if rng.chance(0.6) {
        let tip = machine_room.at(0.0, height + rng.range(1.5, 4.0), 0.0);
        shapes.line(&[tip, tip + Vec3::Y * 0.05], 0.06, Vec3::new(6.0, 0.15, 0.1));
        shapes.line(&[machine_room.at(0.0, height, 0.0), tip], 0.035, IRON);
    }
}
