#!/usr/bin/env bash
# Makes the manual's pictures again: all of them, or those named. It needs ImageMagick and gifsicle,
# and for the editor's, Linux with Xvfb and xdotool. BUILT names a folder that already holds `mizzle`
# and `mizzle-editor`.
set -euo pipefail

cd "$(dirname "$0")/../.."
out=docs/pictures
all=(arena tiers loop gallery specks editor code)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for tool in convert montage gifsicle; do
    command -v "$tool" >/dev/null || { echo "install ImageMagick and gifsicle: no $tool" >&2; exit 1; }
done

[[ -n ${BUILT:-} ]] || cargo build --quiet --release
built=${BUILT:-${CARGO_TARGET_DIR:-target}/release}

render() { "$built/mizzle" render "$@"; }

# Saves what these arguments of `convert` give. Colour keeps its full resolution, for thin neon lines.
keep() {
    convert "${@:2}" -alpha off -strip -sampling-factor 1x1 -quality 88 "$out/$1.jpg"
}

brawl() { render effects/arena --scene brawl "$@"; }

# Captions each picture in the folder with its name, less its number, and lays them out in rows.
sheet() {
    local folder=$1 columns=$2 size=$3 file name
    for file in "$folder"/*.png; do
        name=$(basename "$file" .png)
        convert "$file" -resize "$size" -gravity SouthWest -pointsize 17 -fill white \
            -undercolor '#000a' -annotate +8+6 " ${name#*-} " "$file"
    done
    montage "$folder"/*.png -tile "${columns}x" -geometry +2+2 -background black miff:- |
        keep "$(basename "$folder")" miff:-
}

picture_specks() {
    render effects/gallery/specks.fx --time 3.5 --stage black --size 1600x900 \
        --eye 0.2,2.6,7.4 --look 0.2,2.2,0 -o "$scratch/specks.png"
    keep specks "$scratch/specks.png"
}

picture_arena() {
    brawl --time 8.54 --eye 0.7,1.6,6.3 --look 0.6,1.4,0.5 --size 1280x720 -o "$scratch/arena.png"
    keep arena "$scratch/arena.png"
}

picture_tiers() {
    local tier nth=0
    mkdir "$scratch/tiers"
    for tier in ultra high medium low; do
        brawl --tier $tier --time 5.57 --eye 0.3,2.1,6 --look=-0.2,1.2,0.6 --size 1280x720 \
            -o "$scratch/tiers/$((++nth))-$tier.png"
    done
    sheet "$scratch/tiers" 2 800x450
}

# The camera stands still, so that most pixels need not be stored again.
picture_loop() {
    brawl --time 7.64 --duration 2.5 --rate 16.67 --eye 0.5,1.8,6.6 --look 0.7,1.4,0.5 --size 840x472 \
        -o "$scratch/frame###.png"
    convert -delay 6 -loop 0 "$scratch"/frame*.png -alpha off -resize 560x315 -fuzz 3% \
        -layers OptimizeTransparency +dither gif:- | gifsicle --no-warnings -O3 --lossy=40 -o "$out/arena.gif"
}

picture_gallery() {
    local name time options nth=10
    mkdir "$scratch/gallery"
    while read -r name time options; do
        [[ $options == *--scene* ]] || options+=" --effect $name"
        read -ra options <<<"$options"
        render effects/gallery --stage grid --time "$time" "${options[@]}" --size 800x600 \
            -o "$scratch/gallery/$((++nth))-$name.png" </dev/null
    done <<'SHOTS'
fountain    3   --eye 3,2,4.6     --look 0,1.4,0
campfire    2   --eye 1.4,1.4,3.2 --look 0,1.2,0
steam_vent  2   --eye 1.6,1.6,4.4 --look 0.3,1.8,0
bubbles     2   --eye 1.8,1.6,3.6 --look 0,1.6,0
pebbles     2   --eye 2,2,3.8     --look 0,1,0
fireworks   3.3 --eye 2,3.4,7     --look 0.4,4.2,0
neon_whip   2   --eye 2,1.9,4.2   --look 0.5,1.4,0
welding_arc 2   --eye 1.3,1.3,2.6 --look 0,0.85,0
petals      2   --eye 1.6,1.3,3.8 --look 0,1.5,0
coin_burst  0.3 --eye 0,1.9,5     --look 0,1.9,0 --ortho 3.8
galaxy      2   --eye 0.8,3.6,5   --look 0,1.7,0
dissolve    2   --eye 1,2.2,4.2   --look 0.3,1.9,0
shoal       8   --eye 2,3,4.6     --look 0,1.9,0
portal      2   --eye 2,1.8,4.2   --look 0,1.65,0
aurora      2   --eye 1.5,0.8,5.5 --look 0,2.8,0
comet       1.4 --scene orbit
snow        2   --eye 2,1.6,4.5   --look 0,1.3,0
specks      2.5 --eye 0,2.6,7.5   --look 0,2,0
plasma_globe 2  --eye 1,1.9,3.5   --look 0,1.45,0
missiles    2   --eye 0,1.8,5.6   --look -0.1,1.3,0
cascade     2   --eye 1.9,2.3,3.4 --look 0,1.05,0
SHOTS
    sheet "$scratch/gallery" 7 320x240
}

# Opens the editor with these settings on a display of its own, paused. Call it in a subshell, whose
# end closes both.
open_editor() {
    local state
    state=$(mktemp -d -p "$scratch")
    echo "{\"app\": \"($1)\"}" >"$state/layout.ron"
    Xvfb -displayfd 1 -nolisten tcp -screen 0 1600x900x24 >"$state/display" &
    running=($!)
    trap 'kill "${running[@]}"' EXIT
    until [[ -s $state/display ]]; do sleep 1 && kill -0 "${running[0]}"; done
    DISPLAY=:$(<"$state/display")
    export DISPLAY WAYLAND_DISPLAY=
    "$built/mizzle-editor" --state "$state" "${@:2}" &
    running=($! "${running[@]}")
    timeout 120 xdotool search --sync --onlyvisible --name '.fx' windowfocus --sync key space
    until_idle
}

# A paused editor uses no processor time once it has caught up.
until_idle() {
    local before now=
    while before=$now && now=$(cut -d ' ' -f 14,15 "/proc/${running[0]}/stat") && [[ $now != "$before" ]]; do
        sleep 3
    done
}

# Each step waits, since the editor sees only where the pointer is at the end of a frame.
pointer() { xdotool "$@" && until_idle; }
click() { pointer mousemove "$1" "$2" sleep 0.5 click 1; }

picture_editor() (
    open_editor 'scale: 1.0'
    # Fold the inspector down to the sparks, and scrub to the heavy hit.
    for y in 200 246 290 334; do click 1350 $y; done
    click 673 660
    pointer mousemove 600 10
    keep editor x:root
)

picture_code() (
    cp effects/starter/pop.fx "$scratch"
    open_editor 'scale: 1.0, scenery: Grid, side: Some(Code), shows_generated: true' "$scratch/pop.fx"
    click 310 660
    pointer mousemove 1258 400 sleep 1 mousedown 1
    pointer mousemove 1380 400 sleep 1 mouseup 1
    pointer mousemove 600 10
    sed -i 's/drag(1.8)/&\n        accelerate(velocty * 0.5)/' "$scratch/pop.fx"
    until_idle
    keep editor-code x:root -crop 1376x586+224+33 +repage
)

[[ $# -gt 0 ]] || set -- "${all[@]}"
for picture; do
    [[ " ${all[*]} " == *" $picture "* ]] || { echo "no picture '$picture': name some of ${all[*]}" >&2; exit 2; }
    "picture_$picture"
done
